// Package rewrite adds goasan's checks to the source of a type-checked package.
// It does no I/O. docs/rewrite.md shows each construct before and after.
//
// The output is the input with text spliced in. No line is added or removed, no
// function or closure is introduced, and every expression is still evaluated as
// often, and in the same order, as the compiler would have evaluated it.
package rewrite

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goasan/goasan/internal/rtsource"
	"github.com/goasan/goasan/rewrite/flow"
)

// Options select what is added besides the checks.
type Options struct {
	// Provoke forces collections and stack moves in risky windows.
	Provoke bool
	// Strings compares zero-copy strings with their buffers.
	Strings bool
	// CountSites records which unsafe sites run.
	CountSites bool
	// ListSites fills in Result.Sites.
	ListSites bool
	// NoProofs checks even the accesses that are provably safe.
	NoProofs bool
	// PadGlobals registers Result.Globals, whose symbols the caller must then enlarge.
	PadGlobals bool
	// CheapChecks says that the runtime is compiled so that its lean checks cost the inliner little.
	CheapChecks bool
	// FreeVar names a variable that the compiler will treat as a coverage counter,
	// which makes assignments to it cost the inliner nothing. It may be "".
	FreeVar string
	// LibraryFiles, if not nil, names the only files to rewrite, in a package of
	// the standard library. Its own use of unsafe is trusted.
	LibraryFiles []string
}

// Input is a package to rewrite.
type Input struct {
	flow.Package
	Fset *token.FileSet
	// Sources holds the text of each of Files.
	Sources [][]byte
}

// Result is a rewritten package.
type Result struct {
	// Sources holds the new text of each file, or nil where nothing changed.
	Sources [][]byte
	// Support is one more file for the package, or nil.
	Support []byte
	Facts   flow.Facts
	Globals []Global
	Sites   []Site
	// UnsafeLines are the lines that convert or move an unsafe pointer, or call C.
	UnsafeLines []Line
	UsesUnsafe  bool
	// MostChecks is about how many checks the largest function has got.
	MostChecks int
}

// The names under which rewritten files import the runtime.
const (
	shadowName = "_goasan"
	guardName  = "_goasanrt"
	bridgeName = "_goasanc"
)

// Imports maps the names that rewritten files use to their import paths.
var Imports = map[string]string{
	shadowName: rtsource.Module + "/shadow",
	guardName:  rtsource.Module + "/guard",
	bridgeName: rtsource.Module + "/cbridge",
}

// rewriter holds what the files of a package share.
type rewriter struct {
	*flow.Analysis
	Options
	fset       *token.FileSet
	sites      map[siteKey]Site
	lines      []Line
	lineIndex  map[Line]int
	touches    map[*types.Func]touch
	mostChecks int
}

// Package rewrites in. An error names the position that it could not handle.
func Package(in *Input, options Options) (*Result, error) {
	r := &rewriter{
		Analysis: flow.Analyze(&in.Package, options.NoProofs), Options: options, fset: in.Fset,
		sites: map[siteKey]Site{}, lineIndex: map[Line]int{}, touches: map[*types.Func]touch{},
	}
	r.UsesUnsafe = r.UsesUnsafe && options.LibraryFiles == nil
	result := &Result{Sources: make([][]byte, len(in.Files)), UsesUnsafe: r.UsesUnsafe}
	if options.LibraryFiles == nil {
		result.Facts = r.Facts()
	}
	for i, file := range in.Files {
		if options.LibraryFiles != nil && !slices.Contains(options.LibraryFiles, r.baseName(file)) {
			continue
		}
		var err error
		if result.Sources[i], err = r.rewriteFile(file, in.Sources[i]); err != nil {
			return nil, err
		}
	}
	if options.PadGlobals {
		result.Globals = r.globals()
	}
	result.Support, result.Sites, result.UnsafeLines = r.support(result.Globals), r.sortedSites(), r.lines
	result.MostChecks = r.mostChecks
	return result, nil
}

func (r *rewriter) rewriteFile(file *ast.File, source []byte) (rewritten []byte, err error) {
	w := &walker{rewriter: r, buffer: buffer{file: r.fset.File(file.FileStart), source: source}, literals: map[*ast.FuncLit][]edit{}}
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%s: goasan cannot rewrite this code: %v", r.fset.Position(w.at), failure)
		}
	}()
	switch r.baseName(file) {
	case "_cgo_gotypes.go":
		w.cgoWrappers(file)
	case "_cgo_import.go", "_testmain.go", "covervars.go":
	default:
		w.ignoredLines = ignoredLines(r.fset, file, source)
		w.declarations(file)
	}
	if len(w.edits) == 0 {
		return nil, nil
	}
	w.importRuntime(file)
	return bytes.TrimPrefix([]byte(w.render(0, len(source), w.edits)), []byte("\ufeff")), nil
}

func (r *rewriter) baseName(file *ast.File) string {
	return filepath.Base(r.fset.File(file.FileStart).Name())
}

// importRuntime puts the imports on the line of the package clause.
func (w *walker) importRuntime(file *ast.File) {
	for _, name := range []string{shadowName, guardName, bridgeName} {
		for _, e := range w.edits {
			if strings.Contains(e.text, name+".") {
				w.append(file.Name.End(), fmt.Sprintf("; import %s %q", name, Imports[name]))
				break
			}
		}
	}
}
