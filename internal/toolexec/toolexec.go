// Package toolexec is the wrapper that the go command runs in place of each tool.
// It rewrites what the compiler is given, and adds the runtime to what is linked.
package toolexec

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/rtcache"
	"github.com/goasan/goasan/internal/settings"
	"github.com/goasan/goasan/internal/stdpatch"
)

// invocation is one run of the compiler or the linker.
type invocation struct {
	settings.Settings
	// tool ends with the tool's path; any words before it are other wrappers.
	tool []string
	args arguments
}

func (in *invocation) toolDir() string { return filepath.Dir(in.tool[len(in.tool)-1]) }

// Run stands in for the command in words. Tools other than the compiler and linker run as they are.
func Run(s settings.Settings, words []string) error {
	at := slices.IndexFunc(words, func(word string) bool {
		return filepath.Dir(word) == os.Getenv("GOTOOLDIR") && (filepath.Base(word) == "compile" || filepath.Base(word) == "link")
	})
	if at < 0 || slices.ContainsFunc(words[:at], func(word string) bool { return filepath.Dir(word) == os.Getenv("GOTOOLDIR") }) {
		return gocmd.Become(words, os.Environ())
	}
	args, err := expandResponseFiles(words[at+1:])
	if err != nil {
		return err
	}
	in := &invocation{Settings: s, tool: words[:at+1], args: args}
	switch {
	case slices.Equal(args, arguments{"-V=full"}):
		return in.version()
	case filepath.Base(words[at]) == "link":
		return in.link()
	}
	return in.compile()
}

// version adds goasan and its settings to the tool's identity, which is the only
// say that a wrapper has in the keys of the build cache.
func (in *invocation) version() error {
	out, err := gocmd.Output(exec.Command(in.tool[0], slices.Concat(in.tool[1:], in.args)...))
	if err != nil {
		return err
	}
	line := strings.TrimSpace(string(out))
	_, release, _ := strings.Cut(line, " version ")
	if err := stdpatch.Supports(release, os.Getenv("GOOS"), os.Getenv("GOARCH")); err != nil {
		return err
	}
	self, err := rtcache.SelfID()
	if err != nil {
		return err
	}
	// For a development toolchain only a final buildID field counts, and only its last part.
	_, err = fmt.Printf("%s goasan buildID=_/%s\n", line, rtcache.Hash(append(in.Args(), self, line)...))
	return err
}

// workDir makes a folder for our files in the go command's folder for this step.
func (in *invocation) workDir() (string, error) {
	dir := filepath.Join(filepath.Dir(in.args.value("-o")), "_goasan")
	return dir, os.MkdirAll(dir, 0o777)
}

// addRuntime makes the runtime's packages importable.
func (in *invocation) addRuntime(dir string, positionIndependent bool) error {
	original, err := os.ReadFile(in.args.value("-importcfg"))
	if err != nil {
		return err
	}
	added, err := rtcache.ImportConfig(in.toolDir(), positionIndependent)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "importcfg")
	in.args.set("-importcfg", path)
	return os.WriteFile(path, fmt.Appendf(nil, "%s\n%s", original, added), 0o666)
}

// command returns the tool's command line, with its arguments in a file if they are many.
func (in *invocation) command() ([]string, error) {
	const longest = 100 << 10
	if len(strings.Join(in.args, " ")) < longest {
		return slices.Concat(in.tool, in.args), nil
	}
	dir, err := in.workDir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "arguments")
	return slices.Concat(in.tool, []string{"@" + path}), writeResponseFile(path, in.args)
}

func (in *invocation) become() error {
	words, err := in.command()
	if err != nil {
		return err
	}
	return gocmd.Become(words, os.Environ())
}

func (in *invocation) run() error {
	words, err := in.command()
	if err != nil {
		return err
	}
	return gocmd.Run(words...)
}
