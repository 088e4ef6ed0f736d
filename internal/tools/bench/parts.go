package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// untuned are the workloads that goasan was not developed against; they get a mean of their own.
var untuned = []string{"fastcache", "fastjson", "gjson", "roaring", "segmentio", "xsync"}

func (b *bench) runTimes() error {
	core, others := &table{}, &table{}
	for _, t := range b.tools[1:] {
		core.columns = append(core.columns, t.name+" CPU", t.name+" RSS")
	}
	others.columns = core.columns
	for _, workload := range b.workloads {
		commands, err := b.buildWithEach(workload)
		if err != nil {
			return err
		}
		costs, err := medians(b.runs, commands)
		if err != nil {
			return err
		}
		r := row{name: workload}
		for _, c := range costs[1:] {
			r.ratios = append(r.ratios, c.cpu/costs[0].cpu, c.peakMiB/costs[0].peakMiB)
		}
		if slices.Contains(untuned, workload) {
			others.rows = append(others.rows, r)
		} else {
			core.rows = append(core.rows, r)
		}
	}
	fmt.Print(core, others)
	if b.chart == "" {
		return nil
	}
	return os.WriteFile(b.chart, chart(slices.Concat(core.rows, others.rows)), 0o666)
}

// buildTimes gives each tool an empty cache, then builds again, then edits the main file.
func (b *bench) buildTimes() error {
	dir := filepath.Join(b.work, "module")
	if err := os.CopyFS(dir, os.DirFS(b.module)); err != nil {
		return err
	}
	result := &table{}
	for _, t := range b.tools[1:] {
		result.columns = append(result.columns, t.name+" cold", t.name+" no-op", t.name+" edit")
	}
	for _, workload := range b.workloads {
		var seconds []float64
		for _, t := range b.tools {
			times, err := b.timeBuilds(dir, t, workload)
			if err != nil {
				return err
			}
			seconds = append(seconds, times...)
		}
		r := row{name: workload}
		for i := 3; i < len(seconds); i++ {
			r.ratios = append(r.ratios, seconds[i]/seconds[i%3])
		}
		result.rows = append(result.rows, r)
	}
	fmt.Print(result)
	return nil
}

func (b *bench) timeBuilds(dir string, t tool, workload string) ([]float64, error) {
	cache, main := filepath.Join(b.work, "cache"), filepath.Join(dir, workload, "main.go")
	defer os.RemoveAll(cache)
	source, err := os.ReadFile(main)
	timed := func() float64 {
		_, c, buildErr := b.build(dir, []string{"GOCACHE=" + cache}, t, workload)
		err = errors.Join(err, buildErr)
		return c.wall
	}
	cold, noOp := timed(), min(timed(), timed(), timed())
	var edits []float64
	for i := range 3 {
		err = errors.Join(err, os.WriteFile(main, fmt.Appendf(slices.Clone(source), "\nfunc init() { _ = %d }\n", i), 0o666))
		edits = append(edits, timed())
	}
	return []float64{cold, noOp, slices.Min(edits)}, errors.Join(err, os.WriteFile(main, source, 0o666))
}

func (b *bench) probes() error {
	result := &table{noMean: true, rows: []row{{name: "start and exit, against native"}, {name: "speed-up of allocation with two threads"}}}
	empty, err := b.buildWithEach("probes/empty")
	if err != nil {
		return err
	}
	starts, err := medians(30*b.runs, empty)
	if err != nil {
		return err
	}
	threads, err := b.buildWithEach("probes/threads")
	if err != nil {
		return err
	}
	for i, t := range b.tools {
		costs, err := medians(b.runs, [][]string{{threads[i][0], "1"}, {threads[i][0], "1", "2"}})
		if err != nil {
			return err
		}
		result.columns = append(result.columns, t.name)
		result.rows[0].ratios = append(result.rows[0].ratios, starts[i].wall/starts[0].wall)
		result.rows[1].ratios = append(result.rows[1].ratios, costs[0].wall/costs[1].wall)
	}
	fmt.Print(result)
	return nil
}
