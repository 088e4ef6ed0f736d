// Goasan is AddressSanitizer for unsafe Go and cgo. Run "goasan help" for its commands.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/goasan/goasan/internal/cc"
	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/settings"
	"github.com/goasan/goasan/internal/toolexec"
)

// exitStatus is an error that has been shown already.
type exitStatus int

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

func main() {
	err := run(os.Args[0], os.Args[1:])
	if status, ok := err.(exitStatus); ok { //nolint:errorlint // a wrapped status has a message to show
		os.Exit(int(status))
	}
	if failed, ok := err.(*exec.ExitError); ok && failed.Exited() { //nolint:errorlint // as above
		os.Exit(failed.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "goasan:", err)
		os.Exit(2)
	}
}

func run(path string, args []string) error {
	switch name := filepath.Base(path); {
	case name == cc.LinkerName:
		return cc.Link(args)
	case name == gocmd.CompilerName && len(args) > 0 && args[0] == "-###":
		return gocmd.ProbeCompiler(path, args)
	case name == gocmd.CompilerName:
		return wrap(args, cc.Compile)
	case len(args) == 0:
		fmt.Fprint(os.Stderr, overview())
		return exitStatus(2)
	}
	if isHelp(args[0]) {
		return help(args[1:])
	}
	if c := findCommand(args[0]); c != nil {
		return c.execute(args[1:])
	}
	// Anything else is the go command calling back. It sets this for each tool it runs.
	if os.Getenv("GOTOOLDIR") == "" || len(args) == 1 {
		return fmt.Errorf("unknown command %q; run 'goasan help'", args[0])
	}
	if args[0] == cc.StepCommand {
		return cc.Step(args[1:])
	}
	return wrap(args, toolexec.Run)
}

func isHelp(word string) bool {
	return slices.Contains([]string{"help", "-h", "-help", "--help"}, word)
}

// wrap reads goasan's own flags, and gives the command that follows them to wrapper.
func wrap(args []string, wrapper func(settings.Settings, []string) error) error {
	var s settings.Settings
	flags := newFlagSet()
	s.DeclareAll(flags)
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return fmt.Errorf("no command after %s", strings.Join(args, " "))
	}
	return wrapper(s, flags.Args())
}

func newFlagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("goasan", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}
