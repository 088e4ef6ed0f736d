// Package gocmd runs the go command with goasan wrapped around its tools.
package gocmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/settings"
	"github.com/goasan/goasan/internal/stdpatch"
)

// Env is the part of the go command's environment that matters to goasan.
type Env struct {
	GOOS, GOARCH, GOVERSION, GOFLAGS, GOROOT, GOMOD, GOWORK, GOCACHE, GOMODCACHE, CC, CXX string
	CgoEnabled                                                                            string `json:"CGO_ENABLED"`
}

// ReadEnv asks the go command for its environment, and refuses one that goasan cannot work in.
func ReadEnv() (Env, error) {
	var env Env
	out, err := Output(exec.Command("go", "env", "-json", "GOOS", "GOARCH", "GOVERSION", "GOFLAGS", "GOROOT", "GOMOD", "GOWORK", "GOCACHE", "GOMODCACHE", "CC", "CXX", "CGO_ENABLED"))
	if err != nil {
		return env, err
	}
	if err := json.Unmarshal(out, &env); err != nil {
		return env, fmt.Errorf("reading go env: %w", err)
	}
	return env, stdpatch.Supports(env.GOVERSION, env.GOOS, env.GOARCH)
}

// Output runs a command, and returns its standard error as the error if it fails.
func Output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		return nil, errors.New(strings.TrimSpace(string(failed.Stderr)))
	}
	return out, err
}

// Chdir applies a -C flag to this process, and returns the other arguments.
func Chdir(args Args) (Args, error) {
	dir, given := args.Value("C")
	if !given {
		return args, nil
	}
	return args.Without("C"), os.Chdir(dir)
}

// Command returns the go command that builds with checks.
func Command(env Env, subcommand string, args Args, s settings.Settings) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if problem := new(options.Options).Parse(os.Getenv(options.Variable)); problem != "" {
		return nil, errors.New(problem)
	}
	all, err := withGOFLAGS(env, args)
	if err != nil {
		return nil, err
	}
	if err := refuse(env, all); err != nil {
		return nil, err
	}
	inner, _ := all.Value("toolexec")
	wrapper, err := JoinWords(slices.Concat([]string{self}, s.Args())...)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("go", args.With("toolexec", strings.TrimSpace(wrapper+" "+inner)).Words(subcommand)...)
	cmd.Env = cmd.Environ()
	if mode, _ := all.Value("ldflags"); env.CgoEnabled == "1" && !strings.Contains(mode, "linkmode=internal") && !strings.Contains(mode, "linkmode internal") {
		wrapped, err := wrapCompilers(env, s)
		if err != nil {
			return nil, err
		}
		cmd.Env = append(cmd.Env, wrapped...)
	}
	return cmd, cmd.Err
}

func withGOFLAGS(env Env, args Args) (Args, error) {
	words, err := SplitWords(env.GOFLAGS)
	if err != nil {
		return args, fmt.Errorf("GOFLAGS: %w", err)
	}
	var defaults []Flag
	for _, word := range words {
		name, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if !hasValue {
			value = "true"
		}
		defaults = append(defaults, Flag{Name: name, Value: value})
	}
	args.Flags = slices.Concat(defaults, args.Flags)
	return args, nil
}

func refuse(env Env, args Args) error {
	for _, name := range []string{"asan", "msan", "linkshared", "race"} {
		value, _ := args.Value(name)
		if set, _ := strconv.ParseBool(value); set {
			if err := RefuseFlag(name, env.GOARCH); err != nil {
				return err
			}
		}
	}
	if compiler, _ := args.Value("compiler"); compiler == "gccgo" {
		return errors.New("-compiler=gccgo cannot be combined with goasan, which wraps the gc compiler")
	}
	if mode, _ := args.Value("buildmode"); mode == "plugin" || mode == "shared" {
		return RefuseFlag("dynlink", env.GOARCH)
	}
	return nil
}

// RefuseFlag returns an error if a flag of the go command or the compiler cannot work with goasan.
func RefuseFlag(name, goarch string) error {
	switch {
	case name == "asan" || name == "msan" || name == "race" && goarch == "arm64":
		return fmt.Errorf("-%s cannot be combined with goasan on %s: both need the same addresses for their shadow memory", name, goarch)
	case name == "dynlink" || name == "linkshared":
		return errors.New("plugins and shared Go libraries cannot be built with goasan, whose runtime must be linked exactly once")
	}
	return nil
}
