package gate

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/result"
	"github.com/goasan/goasan/internal/rt/options"
)

// outcome is what all the test processes did.
type outcome struct {
	packages map[string]*packageRun
	findings []*recorded
	reached  map[string]bool
}

// packageRun follows the tests of one package over one or more processes.
type packageRun struct {
	*target
	ran      bool
	failures []result.FailedTest
	// ended lists the top-level tests that need not run again.
	ended []string
	// output holds the last words of each running test, and of the package under "".
	output map[string][]string
	exited bool
}

func (p *packageRun) status() result.Status {
	switch {
	case len(p.failures) > 0:
		return result.Failed
	case p.ran:
		return result.Passed
	}
	return result.NoTests
}

// runTests runs the targets' tests. When an error ends a test process, the tests
// that it had not finished run in a new one.
func runTests(ctx context.Context, c Config, targets []*target) (*outcome, error) {
	o := &outcome{packages: map[string]*packageRun{}, reached: map[string]bool{}}
	if len(targets) == 0 {
		return o, nil
	}
	dir, err := os.MkdirTemp("", "goasan-check-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	r := &runner{Config: c, outcome: o, records: filepath.Join(dir, "records"), progress: progress{w: c.Progress, terminal: c.Terminal, total: len(targets)}}
	defer r.progress.clear()
	// Findings are tied to files by their full paths.
	args := c.Args.With("json", "true").With("trimpath", "false")
	if _, given := args.Value("count"); !given {
		args = args.With("count", "1")
	}
	args.Packages = nil
	for _, t := range targets {
		o.packages[t.ImportPath], args.Packages = &packageRun{target: t}, append(args.Packages, t.ImportPath)
	}
	if err := r.goTest(ctx, args); err != nil {
		return nil, err
	}
	_, failFast := args.Value("failfast")
	for _, t := range targets {
		for p, before := o.packages[t.ImportPath], 0; !p.exited && len(p.ended) > before && !failFast; {
			before, args.Packages = len(p.ended), []string{t.ImportPath}
			r.progress.total++
			if err := r.goTest(ctx, skipping(args, p.ended)); err != nil {
				return nil, err
			}
		}
	}
	return o, nil
}

func skipping(args gocmd.Args, tests []string) gocmd.Args {
	pattern := "^(" + strings.Join(tests, "|") + ")$" // the names are Go identifiers
	if own, given := args.Value("skip"); given {
		pattern += "|" + own
	}
	return args.With("skip", pattern)
}

type runner struct {
	Config
	*outcome
	records     string
	progress    progress
	buildOutput strings.Builder
	buildFailed bool
}

func (r *runner) goTest(ctx context.Context, args gocmd.Args) error {
	s := r.Settings
	s.CountSites = true
	cmd, err := gocmd.Command(r.Env, "test", args, s)
	if err != nil {
		return err
	}
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = append(cmd.Env, options.RecordVariable+"="+r.records), &stderr
	events, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	r.progress.show("building")
	if err := errors.Join(os.WriteFile(r.records, nil, 0o600), cmd.Start()); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Signal(os.Interrupt) })() // it may have ended
	finished, readErr := r.readEvents(events)
	waitErr := cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted; nothing was written")
	case r.buildFailed || finished < len(args.Packages):
		return fmt.Errorf("the tests could not be run (%w):\n%s", errors.Join(waitErr, readErr), strings.TrimSpace(stderr.String()+r.buildOutput.String()))
	}
	return r.readRecords(args.Packages)
}

// event is a line of go test -json.
type event struct {
	Action, Package, Test, Output, FailedBuild string
	Elapsed                                    float64
}

func (r *runner) readEvents(events io.Reader) (finished int, err error) {
	for lines := bufio.NewReader(events); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return finished, nil
		} else if err != nil {
			return finished, err
		}
		var e event
		if json.Unmarshal(line, &e) != nil {
			e = event{Action: "build-output", Output: string(line)}
		}
		r.buildFailed = r.buildFailed || e.FailedBuild != ""
		if p := r.packages[e.Package]; e.Action == "build-output" {
			r.buildOutput.WriteString(e.Output)
		} else if p != nil && r.handle(p, e) {
			finished++
		}
	}
}

var framing = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME) |FAIL\t|FAIL\n|PASS\n)`)

// handle notes an event, and reports whether it ends the package.
func (r *runner) handle(p *packageRun, e event) (ends bool) {
	const keptLines = 100
	switch e.Action {
	case "start":
		p.output, p.exited = map[string][]string{}, false
	case "run":
		p.ran, p.output[e.Test] = true, nil
		r.progress.show(e.Test + " (" + e.Package + ")")
	case "output":
		if lines := p.output[e.Test]; !framing.MatchString(e.Output) && p.output != nil {
			p.output[e.Test] = append(lines[max(len(lines)-keptLines, 0):], e.Output)
		}
	case "pass", "fail", "skip":
		if e.Test == "" {
			p.end(e.Action == "fail")
			r.progress.finish(fmt.Sprintf("tested %s in %.1fs", e.Package, e.Elapsed))
			return true
		}
		p.endTest(e.Test, e.Action == "fail")
	}
	return false
}

func (p *packageRun) endTest(name string, failed bool) {
	subtestFailed := slices.ContainsFunc(p.failures, func(f result.FailedTest) bool { return strings.HasPrefix(f.Name, name+"/") })
	if failed && !subtestFailed {
		p.failures = append(p.failures, result.FailedTest{Name: name, Output: strings.Join(p.output[name], "")})
	}
	if delete(p.output, name); !strings.Contains(name, "/") && !slices.Contains(p.ended, name) {
		p.ended = append(p.ended, name)
	}
}

// end blames a crash on the test that was running, if it is the only one.
func (p *packageRun) end(failed bool) {
	var running []string
	for name := range p.output {
		if name != "" && !strings.Contains(name, "/") && !slices.Contains(p.ended, name) {
			running = append(running, name)
		}
	}
	if failed && len(running) == 1 {
		p.endTest(running[0], true)
	} else if failed && len(p.failures) == 0 {
		p.failures = []result.FailedTest{{Output: strings.Join(p.output[""], "")}}
	}
}
