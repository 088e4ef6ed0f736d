package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/tools/toolkit"
)

// suite is the short tests of a pinned module; testdata/sweep/modules.txt lists them.
type suite struct {
	module string
	args   []string
}

func (s *sweep) modules() error {
	root, err := toolkit.Root()
	if err != nil {
		return err
	}
	lists := filepath.Join(root, "testdata", "sweep")
	list, err := os.ReadFile(filepath.Join(lists, "modules.txt"))
	if err != nil {
		return err
	}
	if s.keep == "" {
		s.keep = s.work
	}
	var failures error
	fmt.Println("| module | tests | native s | goasan s | -provoke s | known bugs | verdict |\n| --- | ---: | ---: | ---: | ---: | ---: | --- |")
	for line := range strings.Lines(string(list)) {
		if words := strings.Fields(line); len(words) > 0 && words[0][0] != '#' && s.only.MatchString(words[0]) {
			failures = errors.Join(failures, s.runSuite(suite{words[0], words[1:]}, filepath.Join(lists, "known-bugs.txt")))
		}
	}
	return failures
}

// testRun is the verdict of each test, and what goasan reported.
type testRun struct {
	verdicts map[string]string
	seconds  float64
	reports  []string
}

func (s *sweep) runSuite(suite suite, knownBugs string) error {
	dir, err := s.checkOut(suite.module)
	if err != nil {
		return err
	}
	known, err := os.ReadFile(knownBugs)
	if err != nil {
		return err
	}
	var runs []testRun
	var problems, found []string
	for i, tool := range [][]string{{"go", "test"}, {s.goasan, "test"}, {s.goasan, "test", "-provoke"}} {
		run, err := s.test(dir, filepath.Join(s.keep, fmt.Sprintf("%s.%d.json", filepath.Base(dir), i)), slices.Concat(tool, suite.args), i == 0)
		if err != nil {
			return err
		}
		runs = append(runs, run)
		for _, report := range run.reports {
			report = strings.ReplaceAll(report, dir+"/", "")
			if bug := knownBug(string(known), suite.module+" "+report); bug != "" {
				found = append(found, bug)
			} else {
				problems = append(problems, report)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(runs[0].verdicts)) {
			// Some subtests have random names, so only top-level tests must be there.
			if got, want := run.verdicts[name], runs[0].verdicts[name]; got != want && want != "fail" && (got != "" || !strings.Contains(strings.Fields(name + " -")[1], "/")) {
				problems = append(problems, fmt.Sprintf("%s: %q with %s, natively %q", name, got, tool[1:], want))
			}
		}
	}
	slices.Sort(found)
	verdict := "same"
	if problems != nil {
		verdict, err = "DIFFERENT", fmt.Errorf("%s:\n\t%s", suite.module, strings.Join(problems[:min(len(problems), 12)], "\n\t"))
	}
	fmt.Printf("| %s | %d | %.1f | %.1f | %.1f | %d | %s |\n", suite.module, len(runs[0].verdicts), runs[0].seconds, runs[1].seconds, runs[2].seconds, len(slices.Compact(found)), verdict)
	return err
}

// knownBug returns the line of known, a pattern, that matches a report.
func knownBug(known, report string) string {
	for line := range strings.Lines(known) {
		if matches, _ := path.Match(strings.TrimSpace(line), report); matches {
			return line
		}
	}
	return ""
}

// checkOut makes a writable copy of a module, since tests write beside their source.
func (s *sweep) checkOut(module string) (string, error) {
	download := exec.Command("go", "mod", "download", "-json", module)
	download.Dir = s.work
	out, err := gocmd.Output(download)
	var downloaded struct{ Dir, Path string }
	if err := errors.Join(err, json.Unmarshal(out, &downloaded)); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", module, err, out)
	}
	dir := filepath.Join(s.keep, strings.ReplaceAll(module, "/", "_"))
	if err := errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(downloaded.Dir))); err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err != nil {
		return dir, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module "+downloaded.Path+"\n"), 0o666)
	}
	return dir, nil
}

var summaryLine = regexp.MustCompile(`^SUMMARY: goasan: (\S+ \S+)`)

func (s *sweep) test(dir, log string, words []string, reuse bool) (testRun, error) {
	output, err := os.ReadFile(log)
	logs := log + ".reports"
	if err != nil || !reuse {
		if err := errors.Join(os.RemoveAll(logs), os.MkdirAll(logs, 0o777)); err != nil {
			return testRun{}, err
		}
		// Reports go to files, and the tests go on and keep their verdicts.
		command := toolkit.Command{Dir: dir, Timeout: time.Hour, Env: []string{"GOWORK=off", options.Variable + "=halt_on_error=0:exitcode=0:log_path='" + logs + "/log'"}}
		output = []byte(command.Run(slices.Insert(words, 2, "-mod=mod", "-short", "-count=1", "-json", "-vet=off")...).Output)
		if err := os.WriteFile(log, output, 0o666); err != nil {
			return testRun{}, err
		}
	}
	run := testRun{verdicts: map[string]string{}}
	for line := range strings.Lines(string(output)) {
		var e struct {
			Action, Package, Test string
			Elapsed               float64
		}
		if json.Unmarshal([]byte(line), &e) == nil && (e.Action == "pass" || e.Action == "fail" || e.Action == "skip") {
			if run.verdicts[e.Package+" "+e.Test] = e.Action; e.Test == "" {
				run.seconds += e.Elapsed
			}
		}
	}
	for _, name := range gocmd.FilesIn(logs) {
		reports, err := os.ReadFile(name)
		if err != nil {
			return run, err
		}
		for line := range strings.Lines(string(reports)) {
			if match := summaryLine.FindStringSubmatch(line); match != nil && !slices.Contains(run.reports, match[1]) {
				run.reports = append(run.reports, match[1])
			}
		}
	}
	if len(run.verdicts) == 0 {
		return run, fmt.Errorf("%s ran no tests:\n%s", words, output)
	}
	return run, nil
}
