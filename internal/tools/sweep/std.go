package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/stdpatch"
	"github.com/goasan/goasan/internal/tools/toolkit"
)

func goWords(args ...string) ([]string, error) {
	out, err := gocmd.Output(exec.Command("go", args...))
	return strings.Fields(string(out)), err
}

// std rewrites and compiles the standard library, with the proofs off and with them on.
func (s *sweep) std() error {
	all, err := goWords("list", "-f", "{{if .GoFiles}}{{.ImportPath}}{{end}}", "std")
	if err != nil {
		return err
	}
	closure, err := goWords("list", "-deps", "runtime")
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(path string) bool {
		return slices.Contains(closure, path) || slices.Contains(stdpatch.Packages(), path) || path == "runtime/cgo" || !s.only.MatchString(path)
	})
	for _, flags := range [][]string{{"-everything"}, {"-provoke", "-strings"}} {
		words := slices.Concat([]string{s.goasan, "build", "-include=" + strings.Join(all, ",")}, flags, all)
		if outcome := (toolkit.Command{}).Run(words...); outcome.Status != 0 {
			return fmt.Errorf("with %s:\n%s", flags, outcome.Output)
		}
	}
	fmt.Printf("std: %d packages rewritten and compiled\n", len(all))
	return nil
}
