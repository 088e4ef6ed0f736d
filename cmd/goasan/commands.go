package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/settings"
)

// command is one subcommand. declare adds its flags and returns what runs it.
type command struct {
	name, arguments, summary, details string
	// syntax is the go subcommand whose flags and arguments it takes.
	syntax  string
	declare func(*flag.FlagSet) func(gocmd.Args) error
}

func commands() []command {
	const passedOn = "It takes every flag of the go command, and passes on its output, exit status and signals."
	return []command{
		{"test", "[flags] [packages]", "run tests with checks", passedOn, "test", goCommand("test")},
		{"run", "[flags] package [arguments]", "run a program with checks", passedOn, "run", goCommand("run")},
		{"build", "[flags] [packages]", "build with checks", passedOn, "build", goCommand("build")},
		{"install", "[flags] [packages]", "build with checks and install", passedOn, "install", goCommand("install")},
		{"check", "[flags] [packages]", "run the tests that reach unsafe code, as a CI gate",
			"It takes go test's flags too.\nThe exit status is 0 if clean, 1 for findings or failing tests, and 2 if it could not run.", "test", checkCommand},
		{"merge", "[flags] RESULT.json...", "join the results of goasan check -shard", "The exit status is as for goasan check.", "test", mergeCommand},
		{"generate", "[flags] [packages]", "write checked source for the plain go command",
			"It covers the whole module by default, with its dependencies, for use with go test -overlay.", "build", generateCommand},
		{"list", "[flags] [packages]", "list each access and whether it is checked", "It takes the go command's -tags and -mod.", "build", listCommand},
		{"show", "[flags] FILE", "print a file with its checks", "It takes the go command's -tags and -mod.", "build", showCommand},
		{"version", "", "print goasan's version", "", "build", func(*flag.FlagSet) func(gocmd.Args) error { return version }},
	}
}

func findCommand(name string) *command {
	all := commands()
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		return &all[i]
	}
	return nil
}

func (c *command) execute(words []string) error {
	if len(words) > 0 && words[0] != "help" && isHelp(words[0]) {
		return help([]string{c.name})
	}
	flags := newFlagSet()
	run := c.declare(flags)
	args, err := gocmd.Parse(c.syntax, words, flags)
	if err != nil {
		return err
	}
	if args, err = gocmd.Chdir(args); err != nil {
		return err
	}
	return run(args)
}

func goCommand(subcommand string) func(*flag.FlagSet) func(gocmd.Args) error {
	return func(flags *flag.FlagSet) func(gocmd.Args) error {
		var s settings.Settings
		s.Declare(flags)
		return func(args gocmd.Args) error {
			env, err := gocmd.ReadEnv()
			if err != nil {
				return err
			}
			cmd, err := gocmd.Command(env, subcommand, args, s)
			if err != nil {
				return err
			}
			return gocmd.Become(cmd.Args, cmd.Environ())
		}
	}
}

func versionString() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}

func version(gocmd.Args) error {
	_, err := fmt.Printf("goasan %s, built with %s for %s/%s\n", versionString(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

func overview() string {
	var text strings.Builder
	text.WriteString("goasan finds memory errors in Go code that uses unsafe, cgo or mappings.\n\nUsage:\n\n")
	for _, c := range commands() {
		fmt.Fprintf(&text, "  goasan %-9s %s\n", c.name, c.summary)
	}
	text.WriteString("\nIt also works as a wrapper: go test -toolexec=goasan ./...\n" +
		"Run 'goasan help <command>' for a command's flags, and 'goasan help options' for " + options.Variable + ".\n")
	return text.String()
}

func help(topics []string) error {
	if len(topics) == 0 {
		_, err := fmt.Print(overview())
		return err
	}
	if topics[0] == "options" {
		_, err := fmt.Print(options.Current.Usage())
		return err
	}
	c := findCommand(topics[0])
	if c == nil {
		return fmt.Errorf("no help on %q; run 'goasan help'", topics[0])
	}
	fmt.Printf("usage: goasan %s\n\n%s. %s\n\n", strings.TrimSpace(c.name+" "+c.arguments), strings.ToUpper(c.summary[:1])+c.summary[1:], c.details)
	flags := newFlagSet()
	c.declare(flags)
	flags.SetOutput(os.Stdout)
	flags.PrintDefaults()
	return nil
}
