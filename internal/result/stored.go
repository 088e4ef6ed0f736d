package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
)

// readVersioned decodes a JSON file that must have the given version.
func readVersioned[T any](path, what string, version int) (*T, error) {
	contents, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	contents = bytes.TrimPrefix(contents, []byte("\ufeff"))
	var header struct{ Version int }
	value := new(T)
	if err = json.Unmarshal(contents, &header); err == nil && header.Version == version {
		decoder := json.NewDecoder(bytes.NewReader(contents))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(value)
	} else if err == nil {
		return nil, fmt.Errorf("%s: this goasan reads version %d of a %s, not version %d", path, version, what, header.Version)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		path = fmt.Sprintf("%s:%d", path, bytes.Count(contents[:syntax.Offset], []byte("\n"))+1)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not a goasan %s in UTF-8 JSON: %w", path, what, err)
	}
	return value, nil
}

// Read reads a result that was written as JSON.
func Read(path string) (*Result, error) { return readVersioned[Result](path, "result", Version) }

// Sort puts the findings in source order.
func (r *Result) Sort() {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Place.File, b.Place.File), cmp.Compare(a.Place.Line, b.Place.Line), cmp.Compare(a.Kind, b.Kind))
	})
}

// Merge joins all the shards of one run.
func Merge(paths []string) (*Result, error) {
	var merged *Result
	seen := map[int]string{}
	for _, path := range paths {
		part, err := Read(path)
		switch {
		case err != nil:
			return nil, err
		case part.Shard == nil:
			return nil, fmt.Errorf("%s was not written with -shard", path)
		case seen[part.Shard.Index] != "":
			return nil, fmt.Errorf("%s and %s are both shard %d", seen[part.Shard.Index], path, part.Shard.Index)
		case merged == nil:
			merged = part
		case part.Shard.Count != merged.Shard.Count || part.Shard.Run != merged.Shard.Run || !merged.absorb(part):
			return nil, fmt.Errorf("%s and %s are not from the same run: their source, packages, flags or number of shards differ", paths[0], path)
		}
		seen[part.Shard.Index] = path
	}
	if merged == nil {
		return nil, errors.New("no results to merge")
	}
	for i := 1; i <= merged.Shard.Count; i++ {
		if seen[i] == "" {
			return nil, fmt.Errorf("shard %d/%d is missing", i, merged.Shard.Count)
		}
	}
	merged.Shard = nil
	merged.Sort()
	return merged, nil
}

// absorb adds another shard, which lists the same packages, sites and suppressions.
func (r *Result) absorb(part *Result) bool {
	sameShape := func(a, b Package) bool { return a.Path == b.Path && len(a.Sites) == len(b.Sites) }
	if !slices.EqualFunc(r.Packages, part.Packages, sameShape) || len(r.Suppressions) != len(part.Suppressions) {
		return false
	}
	for i, p := range part.Packages {
		own := &r.Packages[i]
		if p.Status != Elsewhere {
			own.Status, own.FailedTests = p.Status, p.FailedTests
		}
		for j, site := range p.Sites {
			own.Sites[j].Reached = own.Sites[j].Reached || site.Reached
		}
	}
	for i, s := range part.Suppressions {
		r.Suppressions[i].Used = r.Suppressions[i].Used || s.Used
	}
	for _, f := range part.Findings {
		r.Add(f)
	}
	return true
}

const baselineVersion = 1

// Baseline lists the findings that a project has accepted for now.
type Baseline struct {
	Version  int             `json:"version"`
	Findings []BaselineEntry `json:"findings"`
}

// BaselineEntry excuses one finding. Only the fingerprint is matched; the rest is for readers.
type BaselineEntry struct {
	Fingerprint string `json:"fingerprint"`
	Kind        string `json:"kind"`
	File        string `json:"file"`
	Function    string `json:"function"`
}

// ReadBaseline reads a file written from Result.Baseline.
func ReadBaseline(path string) (*Baseline, error) {
	return readVersioned[Baseline](path, "baseline", baselineVersion)
}

// Baseline returns the baseline that excuses every finding that is not excused another way.
func (r *Result) Baseline() *Baseline {
	b := &Baseline{Version: baselineVersion, Findings: []BaselineEntry{}}
	for _, f := range r.Findings {
		if f.Disposition == New || f.Disposition == Baselined {
			b.Findings = append(b.Findings, BaselineEntry{f.Fingerprint, f.Kind, f.Place.File, f.Place.Function})
		}
	}
	return b
}

// Apply marks the new findings that b lists. Each entry excuses one line, so a copy of a known bug is new.
func (r *Result) Apply(b *Baseline) {
	left := map[string]int{}
	for _, entry := range b.Findings {
		left[entry.Fingerprint]++
	}
	for i := range r.Findings {
		if f := &r.Findings[i]; (f.Disposition == New || f.Disposition == Baselined) && left[f.Fingerprint] > 0 {
			f.Disposition = Baselined
			left[f.Fingerprint]--
		}
	}
}
