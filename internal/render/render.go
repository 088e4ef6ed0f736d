// Package render writes the result of goasan check in each of its formats.
package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/result"
)

// Context is what a format may need besides the result.
type Context struct {
	// Root is the folder that the result's paths are relative to.
	Root string
	// Version is goasan's.
	Version string
}

// Format renders a result.
type Format func(*result.Result, Context) ([]byte, error)

var formats = map[string]Format{
	"text": text, "sarif": sarif, "github": github, "html": html,
	"json": func(r *result.Result, _ Context) ([]byte, error) { return JSON(r) },
}

// Names lists the formats.
func Names() string { return strings.Join(slices.Sorted(maps.Keys(formats)), ", ") }

// Named returns a format.
func Named(name string) (Format, error) {
	if format := formats[strings.ToLower(name)]; format != nil {
		return format, nil
	}
	return nil, fmt.Errorf("unknown format %q; the formats are %s", name, Names())
}

// JSON encodes a value as an indented file.
func JSON[T any](value T) ([]byte, error) {
	out, err := json.MarshalIndent(value, "", "  ")
	return append(out, '\n'), err
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Summary says in one line why the gate is red or green.
func Summary(r *result.Result) string {
	if len(r.Packages) == 0 {
		return "no package here uses unsafe, cgo or mappings, or has tests that reach any; nothing to check"
	}
	parts := []string{count(len(r.With(result.New)), "finding")}
	for _, d := range []result.Disposition{result.Baselined, result.Suppressed, result.Ignored} {
		if n := len(r.With(d)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, d))
		}
	}
	parts = append(parts, count(r.Count(result.Passed)+r.Count(result.Failed), "package")+" tested")
	if n := r.Count(result.Failed); n > 0 {
		parts = append(parts, fmt.Sprintf("%d with failing tests", n))
	}
	if n := r.Count(result.NoTests); n > 0 {
		parts = append(parts, count(n, "package")+" not checked for lack of tests")
	}
	if reached, total := r.Coverage(); total > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s executed (%d%%)", reached, count(total, "unsafe site"), reached*100/total))
	}
	if r.LacksCoverage() {
		parts = append(parts, fmt.Sprintf("below -min-coverage=%g", r.MinCoverage))
	}
	if r.Shard != nil {
		parts = append(parts, fmt.Sprintf("shard %d/%d", r.Shard.Index, r.Shard.Count))
	}
	if r.Fails() {
		return "FAIL: " + strings.Join(parts, ", ")
	}
	return "ok: " + strings.Join(parts, ", ")
}

// message describes a finding in a few lines, for formats that show its stacks apart.
func message(f result.Finding) string {
	lines := []string{fmt.Sprintf("%s: %s at %s", f.Kind, f.Action, f.Place.Position()), f.Where, f.Hint}
	lines = append(lines, hitBy(f), "Reproduce: "+f.Tests[0].Reproduce)
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func hitBy(f result.Finding) string {
	const most = 5
	var names []string
	for _, test := range f.Tests[:min(len(f.Tests), most)] {
		names = append(names, test.String())
	}
	if len(f.Tests) > most {
		names = append(names, fmt.Sprintf("and %d more", len(f.Tests)-most))
	}
	return fmt.Sprintf("Hit %s by %s", count(f.Hits, "time"), strings.Join(names, ", "))
}

// unusedSuppressions can only be known for a whole run.
func unusedSuppressions(r *result.Result) []result.Suppression {
	return slices.DeleteFunc(slices.Clone(r.Suppressions), func(s result.Suppression) bool { return s.Used || r.Shard != nil })
}

func failureName(p result.Package, test result.FailedTest) string {
	return result.Test{Package: p.Path, Name: test.Name}.String()
}
