// Package gate is goasan check: it runs the tests that reach unsafe code, with
// checks, and sorts out what they found and what they never looked at.
package gate

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/goasan/goasan/internal/gocmd"
	"github.com/goasan/goasan/internal/load"
	"github.com/goasan/goasan/internal/result"
	"github.com/goasan/goasan/internal/rtcache"
	"github.com/goasan/goasan/internal/settings"
	"github.com/goasan/goasan/rewrite"
)

// Config is one run of the gate.
type Config struct {
	Env      gocmd.Env
	Settings settings.Settings
	// Args are the flags and patterns for go test.
	Args         gocmd.Args
	Suppressions string
	MinCoverage  float64
	// Shard is nil for the whole run.
	Shard *result.Shard
	// Progress gets a line for each package; on a Terminal, also a line that is redrawn.
	Progress io.Writer
	Terminal bool
}

// Run runs the gate. An error means that it could not.
func Run(ctx context.Context, c Config) (*result.Result, error) {
	r := &result.Result{
		Version: result.Version, Shard: c.Shard, MinCoverage: c.MinCoverage,
		Packages: []result.Package{}, Findings: []result.Finding{}, Unchecked: []result.Unchecked{}, Suppressions: []result.Suppression{},
	}
	t, err := newTriage(c, r)
	if err != nil {
		return nil, err
	}
	targets, unchecked, err := discover(c)
	if err != nil {
		return nil, err
	}
	r.Unchecked = append(r.Unchecked, unchecked...)
	var mine []*target
	for i, target := range targets {
		r.Packages = append(r.Packages, result.Package{Path: target.ImportPath, Status: result.NoTests})
		if c.Shard != nil && i%c.Shard.Count != c.Shard.Index-1 {
			r.Packages[i].Status = result.Elsewhere
		} else if target.hasTests() {
			mine = append(mine, target)
		}
	}
	keys, err := listSites(c, targets, t)
	if err != nil {
		return nil, err
	}
	if c.Shard != nil {
		c.Shard.Run = identify(c, r)
	}
	outcome, err := runTests(ctx, c, mine)
	if err != nil {
		return nil, err
	}
	for i := range r.Packages {
		p := &r.Packages[i]
		if run := outcome.packages[p.Path]; run != nil {
			p.Status, p.FailedTests = run.status(), run.failures
		}
		for j := range p.Sites {
			p.Sites[j].Reached = p.Sites[j].Reached && isLinked(targets[i], mine) || outcome.reached[keys[i][j]]
		}
	}
	for _, f := range outcome.findings {
		t.add(f)
	}
	r.Sort()
	return r, nil
}

// identify gives the shards of one run the same name.
func identify(c Config, r *result.Result) string {
	parts := append(c.Settings.Args(), fmt.Sprint(c.MinCoverage, r.Suppressions, c.Args.LoadFlags()))
	for _, p := range r.Packages {
		parts = append(parts, fmt.Sprint(p.Path, p.Sites))
	}
	return rtcache.Hash(parts...)
}

// listSites fills in the unsafe sites and unchecked accesses of the targets, and
// returns the keys under which the runtime records those sites.
func listSites(c Config, targets []*target, t *triage) (keys [][]string, err error) {
	keys = make([][]string, len(targets))
	var paths []string
	for _, target := range targets {
		if target.usesUnsafe {
			paths = append(paths, target.ImportPath)
		}
	}
	if paths == nil {
		return keys, nil
	}
	packages, err := load.Packages(load.Request{Env: c.Env, Settings: c.Settings, Flags: c.Args.LoadFlags(), Patterns: paths, RootsOnly: true})
	if err != nil {
		return nil, err
	}
	for _, p := range packages {
		i := slices.IndexFunc(targets, func(t *target) bool { return t.ImportPath == p.PkgPath })
		if i < 0 || p.Result == nil {
			continue
		}
		for _, line := range p.Result.UnsafeLines {
			file, _ := t.relative(line.File)
			keys[i] = append(keys[i], line.Key(p.PkgPath))
			t.Packages[i].Sites = append(t.Packages[i].Sites, result.Site{File: file, Line: line.Number, Reached: line.Always})
		}
		for _, site := range p.Result.Sites {
			if file, _ := t.relative(site.Position.Filename); site.Status == rewrite.Ignored || site.Status == rewrite.Unchecked {
				t.Unchecked = append(t.Unchecked, result.Unchecked{Package: p.PkgPath, Where: fmt.Sprintf("%s:%d", file, site.Position.Line), Reason: site.String()})
			}
		}
	}
	return keys, nil
}
