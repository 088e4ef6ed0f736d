// Bench measures goasan beside -asan and checkptr, as ratios to native from one run.
//
//	go run ./internal/tools/bench [-only REGEXP] [-runs N] [-chart FILE] run|build|probes
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/goasan/goasan/internal/tools/toolkit"
)

// tool is a way to build a workload; the first of bench.tools is native.
type tool struct {
	name  string
	build []string
}

type bench struct {
	module, work, chart string
	tools               []tool
	workloads           []string
	runs                int
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	b := new(bench)
	only := flag.String("only", "", "measure only the workloads that match this `regexp`")
	with := flag.String("tools", "goasan|-asan|checkptr", "measure only the tools that match this `regexp`")
	flag.IntVar(&b.runs, "runs", 7, "take the median of this many runs")
	flag.StringVar(&b.chart, "chart", "", "draw the CPU ratios in this SVG `file`")
	flag.Parse()
	parts := map[string]func() error{"run": b.runTimes, "build": b.buildTimes, "probes": b.probes}
	if flag.NArg() != 1 || parts[flag.Arg(0)] == nil || b.runs < 1 {
		return errors.New("usage: bench [flags] run|build|probes")
	}
	root, err := toolkit.Root()
	if err != nil {
		return err
	}
	if b.work, err = os.MkdirTemp("", "goasan-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.work)
	goasan, err := toolkit.BuildGoasan(b.work)
	if err != nil {
		return err
	}
	b.module = filepath.Join(root, "testdata", "bench")
	b.tools = []tool{{"native", []string{"go", "build"}}}
	for _, t := range []tool{{"goasan", []string{goasan, "build"}}, {"-asan", []string{"go", "build", "-asan"}}, {"checkptr", []string{"go", "build", "-gcflags=all=-d=checkptr"}}} {
		if matches, err := regexp.MatchString(*with, t.name); err != nil {
			return err
		} else if matches {
			b.tools = append(b.tools, t)
		}
	}
	mains, _ := filepath.Glob(filepath.Join(b.module, "*", "main.go"))
	for _, main := range mains {
		name := filepath.Base(filepath.Dir(main))
		if matches, err := regexp.MatchString(*only, name); err != nil {
			return err
		} else if matches {
			b.workloads = append(b.workloads, name)
		}
	}
	return parts[flag.Arg(0)]()
}

// cost is what one process took.
type cost struct {
	cpu, wall, peakMiB float64
	output             string
}

func measure(dir string, env []string, words ...string) (cost, error) {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	start := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", words, err, out)
	}
	state := cmd.ProcessState
	return cost{(state.UserTime() + state.SystemTime()).Seconds(), time.Since(start).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024, string(out)}, nil
}

// medians runs the commands in turn, so that they share whatever else the machine is doing.
func medians(runs int, commands [][]string) ([]cost, error) {
	samples := make([][]cost, len(commands))
	for range runs {
		for i, words := range commands {
			c, err := measure("", nil, words...)
			if err != nil {
				return nil, err
			}
			if samples[i] = append(samples[i], c); c.output != samples[0][0].output {
				return nil, fmt.Errorf("%s printed %q, not %q", words, c.output, samples[0][0].output)
			}
		}
	}
	costs := make([]cost, len(commands))
	for i, all := range samples {
		median := func(of func(cost) float64) float64 {
			var values []float64
			for _, c := range all {
				values = append(values, of(c))
			}
			slices.Sort(values)
			return values[len(values)/2]
		}
		costs[i] = cost{cpu: median(func(c cost) float64 { return c.cpu }), wall: median(func(c cost) float64 { return c.wall }), peakMiB: median(func(c cost) float64 { return c.peakMiB })}
	}
	return costs, nil
}

// build builds a workload of the module in dir, and returns the binary.
func (b *bench) build(dir string, env []string, t tool, workload string) (string, cost, error) {
	binary := filepath.Join(b.work, filepath.Base(workload)+"."+t.name)
	tags, _ := os.ReadFile(filepath.Join(dir, workload, "tags")) // most have none
	c, err := measure(dir, env, slices.Concat(t.build, []string{"-tags=" + strings.TrimSpace(string(tags)), "-o", binary, "./" + workload})...)
	return binary, c, err
}

func (b *bench) buildWithEach(workload string) (commands [][]string, err error) {
	for _, t := range b.tools {
		binary, _, err := b.build(b.module, nil, t, workload)
		if err != nil {
			return nil, err
		}
		commands = append(commands, []string{binary})
	}
	return commands, nil
}
