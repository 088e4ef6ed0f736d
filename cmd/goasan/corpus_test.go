package main

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goasan/goasan/internal/tools/toolkit"
)

var (
	corpusEnv    = flag.String("corpus-env", "", "environment for building the corpus, such as GOARCH=arm64")
	corpusRunner = flag.String("corpus-runner", "", "command that runs the corpus's programs, such as an emulator")
)

// bugCase is a case of testdata/corpus; it has no kinds if it has no bug.
type bugCase struct{ kinds, places []string }

var marker = regexp.MustCompile(`// (FAULT|CLEAN) (\w+)(?:\(([\w|]+)\))?(?: ([a-z|-]+))?`)

func readCases(t *testing.T, dir string) map[string]*bugCase {
	t.Helper()
	cases := map[string]*bugCase{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := os.ReadFile(path)
		for i, line := range strings.Split(string(source), "\n") {
			match := marker.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			for variant := range strings.SplitSeq(match[3], "|") {
				name := match[2] + variant
				if cases[name] == nil {
					cases[name] = new(bugCase)
				}
				if c := cases[name]; match[1] == "FAULT" {
					c.kinds, c.places = append(c.kinds, strings.Split(match[4], "|")...), append(c.places, fmt.Sprintf("%s:%d", entry.Name(), i+1))
				}
			}
		}
		return err
	})
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases in %s: %v", dir, err)
	}
	return cases
}

var summary = regexp.MustCompile(`(?m)^SUMMARY: goasan: (\S+) (\S+)`)

// runCases runs the correct twin of every case, and the bugs whose names match.
func runCases(t *testing.T, binary string, cases map[string]*bugCase, bugs string) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		t.Run(name, func(t *testing.T) {
			run := func(mode string) toolkit.Outcome {
				return toolkit.Command{Timeout: 2 * time.Minute}.Run(append(strings.Fields(*corpusRunner), binary, name, mode)...)
			}
			if ok := run("ok"); ok.Status != 0 || ok.Output != "finished\n" {
				t.Errorf("the correct run was disturbed: exit status %d\n%s", ok.Status, ok.Output)
			}
			c := cases[name]
			if c.kinds == nil || !regexp.MustCompile(bugs).MatchString(name) {
				return
			}
			bug := run("bug")
			found := summary.FindStringSubmatch(bug.Output)
			if bug.Status != 1 || found == nil || !slices.Contains(c.kinds, found[1]) || !slices.Contains(c.places, filepath.Base(found[2])) {
				t.Errorf("want one of %v at one of %v, got exit status %d\n%s", c.kinds, c.places, bug.Status, bug.Output)
			}
		})
	}
}

func TestCorpus(t *testing.T) {
	lifetime := []string{"-provoke", "-strings"}
	for _, build := range []struct {
		program, env string
		flags        []string
	}{
		{"pure", "CGO_ENABLED=0", nil},
		{"shapes", "CGO_ENABLED=0", nil},
		{"pools", "CGO_ENABLED=0", nil},
		{"withc", "", nil},
		{"cshapes", "", nil},
		{"latent", "", lifetime},
		{"pure", "", lifetime},
		{"shapes", "", lifetime},
		{"withc", "", lifetime},
		{"withc", "CC=clang CXX=clang++", nil},
		{"cshapes", "CC=clang CXX=clang++", nil},
	} {
		t.Run(strings.Join(slices.Concat([]string{build.program}, strings.Fields(build.env), build.flags), ","), func(t *testing.T) {
			if _, err := exec.LookPath("clang"); strings.Contains(build.env, "clang") && (err != nil || *corpusRunner != "") {
				t.Skip("needs clang for the target")
			}
			t.Parallel()
			dir, binary := filepath.Join(checkout, "testdata", "corpus"), filepath.Join(t.TempDir(), build.program)
			command := toolkit.Command{Dir: dir, Env: strings.Fields(*corpusEnv + " " + build.env)}
			if output := mustRun(t, command, slices.Concat([]string{goasan, "build", "-o", binary}, build.flags, []string{"./" + build.program})...); output != "" {
				t.Errorf("the build printed:\n%s", output)
			}
			runCases(t, binary, readCases(t, filepath.Join(dir, build.program)), "")
		})
	}
}

func TestCorpusThroughGenerate(t *testing.T) {
	t.Parallel()
	dir, out := filepath.Join(checkout, "testdata", "corpus"), t.TempDir()
	mustRun(t, toolkit.Command{Dir: dir}, goasan, "generate", "-o", out)
	if unformatted := mustRun(t, toolkit.Command{}, "gofmt", "-l", out); unformatted != "" {
		t.Errorf("not gofmt-clean:\n%s", unformatted)
	}
	for _, program := range []string{"pure", "withc", "pools"} {
		binary := filepath.Join(t.TempDir(), program)
		mustRun(t, toolkit.Command{Dir: dir}, "go", "build", "-overlay="+filepath.Join(out, "overlay.json"), "-o", binary, "./"+program)
		runCases(t, binary, readCases(t, filepath.Join(dir, program)), "^(cheap|uaf|free|goheap|gostack|intra|mmap|gc|str|pool)_")
	}
}
