package render

import (
	"bytes"
	_ "embed" // for the page's template
	"fmt"
	"html/template"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/result"
)

//go:embed page.html
var pageTemplate string

type page struct {
	*result.Result
	Summary, Version string
	Unused           []result.Suppression
	Files            []*sourceFile
	byName           map[string]*sourceFile
}

// HitsAFinding reports whether a package's tests hit a new finding.
func (p page) HitsAFinding(path string) bool {
	return slices.ContainsFunc(p.With(result.New), func(f result.Finding) bool {
		return slices.ContainsFunc(f.Tests, func(t result.Test) bool { return t.Package == path })
	})
}

type sourceFile struct {
	ID             int
	Name           string
	Reached, Total int
	HasFinding     bool
	Lines          []sourceLine
	marks          map[int]string
}

// sourceLine is a line of a file, or a gap in it if Number is 0.
type sourceLine struct {
	Number     int
	Text, Mark string
}

func html(r *result.Result, c Context) ([]byte, error) {
	p := &page{Result: r, Summary: Summary(r), Version: c.Version, Unused: unusedSuppressions(r), byName: map[string]*sourceFile{}}
	for _, pkg := range r.Packages {
		for _, site := range pkg.Sites {
			file := p.file(site.File)
			file.Total++
			if file.marks[site.Line] = "missed"; site.Reached {
				file.Reached++
				file.marks[site.Line] = "reached"
			}
		}
	}
	for _, f := range r.Findings {
		if at, ok := f.LocalPlace(); ok {
			p.file(at.File).marks[at.Line], p.file(at.File).HasFinding = "finding", true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.byName)) {
		p.Files = append(p.Files, p.byName[name])
		p.byName[name].read(c.Root)
	}
	t, err := template.New("").Funcs(template.FuncMap{"hitBy": hitBy, "anchor": p.anchor, "failureName": failureName}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, p)
	return out.Bytes(), err
}

func (p *page) file(name string) *sourceFile {
	if p.byName[name] == nil {
		p.byName[name] = &sourceFile{ID: len(p.byName), Name: name, marks: map[int]string{}}
	}
	return p.byName[name]
}

// anchor returns the id of the line at which a finding is shown, or "".
func (p *page) anchor(f result.Finding) string {
	if at, ok := f.LocalPlace(); ok {
		return fmt.Sprintf("f%d-%d", p.byName[at.File].ID, at.Line)
	}
	return ""
}

// read keeps the marked lines and those around them.
func (f *sourceFile) read(root string) {
	const context = 4
	// A merged result is a file from elsewhere, and must not name files outside the repository.
	source, err := os.ReadFile(filepath.Join(root, f.Name))
	if err != nil || !filepath.IsLocal(f.Name) {
		return
	}
	lines := strings.Split(strings.TrimPrefix(strings.TrimRight(string(source), "\r\n"), "\ufeff"), "\n")
	shown := 0
	for _, marked := range slices.Sorted(maps.Keys(f.marks)) {
		first := max(marked-context, shown+1)
		if first > shown+1 && shown > 0 {
			f.Lines = append(f.Lines, sourceLine{})
		}
		for n := first; n <= min(marked+context, len(lines)); n++ {
			f.Lines, shown = append(f.Lines, sourceLine{n, strings.TrimRight(lines[n-1], "\r"), f.marks[n]}), n
		}
	}
}
