package render

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/goasan/goasan/internal/result"
)

func text(r *result.Result, _ Context) ([]byte, error) {
	var out bytes.Buffer
	for _, f := range r.With(result.New) {
		fmt.Fprintf(&out, "\n%s%s\nReproduce: %s\n", f.Text, hitBy(f), f.Tests[0].Reproduce)
	}
	for _, p := range r.Packages {
		for _, test := range p.FailedTests {
			fmt.Fprintf(&out, "\nFailed: %s\n%s", failureName(p, test), test.Output)
		}
	}
	if _, total := r.Coverage(); total > 0 || r.Count(result.NoTests) > 0 {
		out.WriteString("\nUnsafe sites executed:\n")
	}
	for _, p := range r.Packages {
		writeCoverage(&out, p)
	}
	if len(r.Unchecked) > 0 {
		out.WriteString("\nNot checked:\n")
	}
	for _, u := range r.Unchecked {
		fmt.Fprintf(&out, "  %s: %s\n", strings.TrimSpace(u.Package+" "+u.Where), u.Reason)
	}
	for i, s := range unusedSuppressions(r) {
		if i == 0 {
			out.WriteString("\nUnused suppressions:\n")
		}
		fmt.Fprintf(&out, "  %s: %s\n", s.Where, s.Entry)
	}
	if out.Len() > 0 {
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "goasan: %s\n", Summary(r))
	return out.Bytes(), nil
}

func writeCoverage(out *bytes.Buffer, p result.Package) {
	if p.Status == result.NoTests {
		fmt.Fprintf(out, "  %s: %d of %d, and it has no tests\n", p.Path, p.Reached(), len(p.Sites))
	} else if len(p.Sites) > 0 {
		fmt.Fprintf(out, "  %s: %d of %d\n", p.Path, p.Reached(), len(p.Sites))
	}
	const mostPerFile = 30
	missed, files := map[string][]string{}, []string{}
	for _, site := range p.Sites {
		if site.Reached {
			continue
		}
		if missed[site.File] == nil {
			files = append(files, site.File)
		}
		missed[site.File] = append(missed[site.File], fmt.Sprint(site.Line))
	}
	for _, file := range files {
		lines, more := missed[file], ""
		if len(lines) > mostPerFile {
			lines, more = lines[:mostPerFile], fmt.Sprintf(" and %d more", len(lines)-mostPerFile)
		}
		fmt.Fprintf(out, "    never reached: %s:%s%s\n", file, strings.Join(lines, ","), more)
	}
}
