package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/goasan/goasan/internal/tools/toolkit"
)

func TestScripts(t *testing.T) {
	t.Parallel()
	caches := strings.Fields(mustRun(t, toolkit.Command{}, "go", "env", "GOCACHE", "GOMODCACHE"))
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(checkout, "testdata", "scripts"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(goasan)+string(os.PathListSeparator)+os.Getenv("PATH"))
			env.Vars = append(env.Vars, "GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOPROXY=off", "GOTOOLCHAIN=local",
				"GOFLAGS=-buildvcs=false", "HOME="+env.WorkDir+"/.home", "CHECKOUT="+checkout, "GOASAN="+goasan)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "replace": replace},
	})
}

// status N command... is exec that demands an exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		failed, ok := err.(*exec.ExitError) //nolint:errorlint // Exec does not wrap it
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = failed.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// replace FILE OLD NEW edits a file; OLD and NEW may use Go's escapes.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	unescape := func(s string) string {
		s, err := strconv.Unquote(`"` + strings.ReplaceAll(s, `"`, `\"`) + `"`)
		ts.Check(err)
		return s
	}
	contents := ts.ReadFile(args[0])
	if !strings.Contains(contents, unescape(args[1])) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(contents, unescape(args[1]), unescape(args[2]))), 0o666))
}
