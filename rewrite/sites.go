package rewrite

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/goasan/goasan/rewrite/flow"
)

// Status is what was done about an access.
type Status string

// The statuses.
const (
	Checked   Status = "checked"
	Safe      Status = "safe"
	Ignored   Status = "ignored"
	Unchecked Status = "unchecked"
)

// Site is one access through a pointer, slice or string.
type Site struct {
	Position   token.Position
	Expression string
	Write      bool
	Status     Status
	Reason     string
}

type siteKey struct {
	start, end token.Pos
	write      bool
}

func (w *walker) note(e ast.Expr, write bool, status Status, reason string) {
	if w.ListSites {
		w.sites[siteKey{e.Pos(), e.End(), write}] = Site{w.fset.Position(e.Pos()), types.ExprString(e), write, status, reason}
	}
}

func (r *rewriter) sortedSites() (sites []Site) {
	for _, key := range slices.SortedFunc(maps.Keys(r.sites), func(a, b siteKey) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end), strings.Compare(r.sites[a].access(), r.sites[b].access()))
	}) {
		sites = append(sites, r.sites[key])
	}
	return sites
}

func (s Site) access() string {
	if s.Write {
		return "write"
	}
	return "read"
}

// String describes the site on one line, without its position.
func (s Site) String() string {
	text := string(s.Status) + ": " + s.access() + " of " + s.Expression
	if s.Reason != "" {
		text += " (" + s.Reason + ")"
	}
	return text
}

// Line is a line with an unsafe operation, the unit in which test coverage of such code is counted.
type Line struct {
	File   string
	Number int
	// Always is set for a package-level initializer, which runs whenever the package is linked.
	Always bool
}

// Key identifies the line whatever folder it was built in.
func (l Line) Key(importPath string) string {
	return importPath + "/" + baseOf(l.File) + ":" + itoa(l.Number)
}

func baseOf(file string) string { return filepath.Base(file) }

func (w *walker) noteUnsafeLine(e ast.Expr) {
	if !w.CountSites && !w.ListSites {
		return
	}
	// cgo keeps only the position of the end of a call.
	at := w.fset.Position(e.End() - 1)
	line := Line{File: at.Filename, Number: at.Line}
	index, ok := w.lineIndex[line]
	if !ok {
		index = len(w.lines)
		w.lineIndex[line], w.lines = index, append(w.lines, line)
	}
	if !slices.Contains(w.unsafeLines, index) {
		w.unsafeLines = append(w.unsafeLines, index)
	}
}

// markReached records, in front of s, that its unsafe lines have run.
func (w *walker) markReached(s ast.Stmt) {
	for _, index := range w.unsafeLines {
		if w.CountSites {
			w.prepend(s.Pos(), w.costless(guardName+".Reach(&"+reachedName+"["+itoa(index)+"])")+"; ")
		}
	}
	w.unsafeLines = nil
}

const ignoreDirective = "goasan:ignore"

// ignoredLines returns the lines that carry the directive, or that follow a line holding nothing else.
func ignoredLines(fset *token.FileSet, file *ast.File, source []byte) map[int]bool {
	lines := map[int]bool{}
	for _, group := range file.Comments {
		for _, c := range group.List {
			if !strings.HasPrefix(c.Text, "//"+ignoreDirective) || strings.Fields(c.Text)[0] != "//"+ignoreDirective {
				continue
			}
			before := source[:fset.File(c.Pos()).Offset(c.Pos())]
			if line := fset.Position(c.Pos()).Line; len(bytes.TrimSpace(before[bytes.LastIndexByte(before, '\n')+1:])) > 0 {
				lines[line] = true
			} else {
				lines[fset.Position(group.End()).Line+1] = true
			}
		}
	}
	return lines
}

// IsIgnored reports whether a line of a file is covered by the ignore directive,
// its own or its function's.
func IsIgnored(fset *token.FileSet, file *ast.File, source []byte, line int) bool {
	if ignoredLines(fset, file, source)[line] {
		return true
	}
	lines := fset.File(file.FileStart)
	if line < 1 || line > lines.LineCount() {
		return false
	}
	path, _ := astutil.PathEnclosingInterval(file, lines.LineStart(line), lines.LineStart(line)+1)
	return slices.ContainsFunc(path, func(n ast.Node) bool {
		fn, ok := n.(*ast.FuncDecl)
		return ok && flow.HasDirective(fn.Doc, ignoreDirective)
	})
}

func (w *walker) isIgnored(e ast.Expr) bool {
	return w.fn.ignored || len(w.ignoredLines) > 0 && w.ignoredLines[w.line(e.Pos())]
}
