package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goasan/goasan/internal/tools/toolkit"
)

// exceptions are the programs that cannot behave as they do natively, with the reason.
var exceptions = map[string]string{
	"noinit.go": "it asserts that its package has no init function, and goasan adds one to guard its globals",
}

// toolchain runs each "// run" program of the Go distribution with all of its accesses checked.
func (s *sweep) toolchain() error {
	goroot, err := goWords("env", "GOROOT")
	if err != nil {
		return err
	}
	root := filepath.Join(goroot[0], "test")
	var programs []string
	if err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if name, _ := filepath.Rel(root, path); err == nil && filepath.Ext(path) == ".go" && s.only.MatchString(name) && isRunProgram(path) {
			programs = append(programs, name)
		}
		return err
	}); err != nil {
		return err
	}
	var mu sync.Mutex
	counts := map[string]int{}
	toolkit.Parallel(programs, func(name string) {
		verdict, detail := s.runProgram(root, name)
		mu.Lock()
		defer mu.Unlock()
		if counts[verdict]++; detail != "" {
			fmt.Printf("%s: %s: %s\n", name, verdict, detail)
		}
	})
	fmt.Printf("toolchain: %d programs: %v\n", len(programs), counts)
	if counts["different"] > 0 {
		return fmt.Errorf("%d programs behave differently", counts["different"])
	}
	return nil
}

func isRunProgram(path string) bool {
	source, _ := os.ReadFile(path)
	lines := strings.SplitN(string(source), "\n", 5)
	return slices.Contains(lines[:len(lines)-1], "// run")
}

func (s *sweep) runProgram(root, name string) (verdict, detail string) {
	command := toolkit.Command{Dir: root, Timeout: 3 * time.Minute}
	expected, _ := os.ReadFile(filepath.Join(root, strings.TrimSuffix(name, ".go")+".out")) // most print nothing
	passes := func(o toolkit.Outcome) bool { return o.Status == 0 && o.Output == string(expected) }
	checked := command.Run(s.goasan, "run", "-everything", name)
	switch {
	case passes(checked):
		return "same", ""
	case !passes(command.Run("go", "run", name)):
		return "fails natively", ""
	case exceptions[name] != "":
		return "exception", exceptions[name]
	}
	return "different", "\n" + checked.Output[:min(len(checked.Output), 1200)]
}
