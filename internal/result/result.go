// Package result defines what goasan check finds, in the form that it is stored as JSON.
package result

import (
	"fmt"
	"slices"
)

// Version is that of the JSON format.
const Version = 1

// Result is one run of the gate, one shard of a run, or the shards joined.
type Result struct {
	Version int    `json:"version"`
	Shard   *Shard `json:"shard,omitempty"`
	// Packages are those that use unsafe code, or whose tests reach some.
	Packages []Package `json:"packages"`
	Findings []Finding `json:"findings"`
	// Unchecked lists the code that could hide an error.
	Unchecked []Unchecked `json:"unchecked"`
	// Suppressions are the entries of the suppressions file.
	Suppressions []Suppression `json:"suppressions"`
	MinCoverage  float64       `json:"minCoverage"`
}

// Shard says which part of a run a result is. Run identifies the whole.
type Shard struct {
	Index int    `json:"index"`
	Count int    `json:"count"`
	Run   string `json:"run"`
}

// Status is how a package's tests went.
type Status string

// The statuses.
const (
	Passed    Status = "passed"
	Failed    Status = "failed"
	NoTests   Status = "no-tests"
	Elsewhere Status = "other-shard"
)

// Package is one package's tests and unsafe sites.
type Package struct {
	Path        string       `json:"path"`
	Status      Status       `json:"status"`
	FailedTests []FailedTest `json:"failedTests,omitempty"`
	Sites       []Site       `json:"sites,omitempty"`
}

// FailedTest is a test that failed by itself, or the package if Name is "".
type FailedTest struct {
	Name   string `json:"name"`
	Output string `json:"output"`
}

// Site is a line with an unsafe operation. Files are relative to the repository if inside it.
type Site struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Reached bool   `json:"reached"`
}

// Unchecked is code that has no checks.
type Unchecked struct {
	Package string `json:"package"`
	Where   string `json:"where,omitempty"`
	Reason  string `json:"reason"`
}

// Suppression is one entry of a suppressions file.
type Suppression struct {
	Where string `json:"where"`
	Entry string `json:"entry"`
	Used  bool   `json:"used"`
}

// Disposition is whether a finding fails the gate, and if not, why.
type Disposition string

// The dispositions.
const (
	New        Disposition = "new"
	Baselined  Disposition = "baselined"
	Suppressed Disposition = "suppressed"
	Ignored    Disposition = "ignored"
)

// Finding is one bug, however often and by however many tests it was hit.
type Finding struct {
	Kind        string      `json:"kind"`
	Fingerprint string      `json:"fingerprint"`
	Disposition Disposition `json:"disposition"`
	Place       Frame       `json:"place"`
	Column      int         `json:"column,omitempty"`
	Width       int         `json:"width,omitempty"`
	Hits        int         `json:"hits"`
	Tests       []Test      `json:"tests"`
	Action      string      `json:"action"`
	Where       string      `json:"where,omitempty"`
	Hint        string      `json:"hint,omitempty"`
	Stack       []Frame     `json:"stack"`
	Related     []Related   `json:"related,omitempty"`
	// Text is the report as goasan test would print it.
	Text string `json:"text"`
}

// Test is a test that hit a finding. Name is "" outside any test.
type Test struct {
	Package   string `json:"package"`
	Name      string `json:"name"`
	Reproduce string `json:"reproduce"`
}

func (t Test) String() string {
	if t.Name == "" {
		return t.Package + ", outside any test"
	}
	return t.Name + " (" + t.Package + ")"
}

// Frame is one call in a stack.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	// User is set outside the standard library and libc, and Local inside the repository.
	User  bool `json:"user"`
	Local bool `json:"local"`
}

// Position returns file:line, or the function where those are unknown.
func (f Frame) Position() string {
	if f.File == "" {
		return f.Function
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// Related is a stack that explains a finding, such as the allocation's.
type Related struct {
	Title string  `json:"title"`
	Stack []Frame `json:"stack"`
}

// LocalPlace returns where to show the finding in the repository: its place or,
// if that is in a dependency, the nearest caller.
func (f Finding) LocalPlace() (Frame, bool) {
	i := slices.IndexFunc(f.Stack, func(frame Frame) bool { return frame.Local && frame.User })
	if i < 0 {
		return f.Place, false
	}
	return f.Stack[i], true
}

// Add includes a finding, joining it with an earlier one for the same bug.
func (r *Result) Add(f Finding) {
	i := slices.IndexFunc(r.Findings, func(other Finding) bool {
		return other.Fingerprint == f.Fingerprint && other.Place.Line == f.Place.Line && other.Disposition == f.Disposition
	})
	if i < 0 {
		r.Findings = append(r.Findings, f)
		return
	}
	r.Findings[i].Hits += f.Hits
	for _, test := range f.Tests {
		if !slices.Contains(r.Findings[i].Tests, test) {
			r.Findings[i].Tests = append(r.Findings[i].Tests, test)
		}
	}
}

// With returns the findings that have a disposition.
func (r *Result) With(d Disposition) []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Disposition != d })
}

// Reached counts the package's sites that the tests executed.
func (p Package) Reached() (n int) {
	for _, site := range p.Sites {
		if site.Reached {
			n++
		}
	}
	return n
}

// Coverage counts the sites of all packages.
func (r *Result) Coverage() (reached, total int) {
	for _, p := range r.Packages {
		reached, total = reached+p.Reached(), total+len(p.Sites)
	}
	return reached, total
}

// LacksCoverage reports whether too few sites ran. One shard alone cannot tell.
func (r *Result) LacksCoverage() bool {
	reached, total := r.Coverage()
	return r.Shard == nil && float64(reached)*100 < r.MinCoverage*float64(total)
}

// Count returns how many packages have a status.
func (r *Result) Count(status Status) (n int) {
	for _, p := range r.Packages {
		if p.Status == status {
			n++
		}
	}
	return n
}

// Fails reports whether the gate is red.
func (r *Result) Fails() bool {
	return len(r.With(New)) > 0 || r.Count(Failed) > 0 || r.LacksCoverage()
}
