// Package flow works out what the rewriter needs to know about a package: which
// pointers can only be ordinary Go memory, what a pointer was derived from, and
// which calls cannot free anything.
package flow

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// Package is a type-checked package and its surroundings.
type Package struct {
	Types *types.Package
	Info  *types.Info
	Sizes types.Sizes
	Files []*ast.File
	// Generated holds cgo's declarations when Files are the sources before cgo.
	Generated []*ast.File
	// IsStd reports whether a package is part of the standard library.
	IsStd func(path string) bool
	// Imported returns the facts of an import, or nil.
	Imported func(*types.Package) Facts
	// Assembly is the text of the package's assembly files.
	Assembly string
}

// NewInfo returns a types.Info with the maps that a Package needs.
func NewInfo() *types.Info {
	return &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Instances:  map[*ast.Ident]types.Instance{},
		Scopes:     map[ast.Node]*types.Scope{},
	}
}

// Facts is what a package's importers learn about it.
type Facts map[string]bool

// The facts; all but the first are followed by a name.
const (
	factUnsafe     = "unsafe"
	factQuiet      = "quiet "
	factArithmetic = "arithmetic "
	factOverruns   = "overruns "
	factForged     = "forged "
)

// String encodes the facts for ParseFacts.
func (f Facts) String() string { return strings.Join(slices.Sorted(maps.Keys(f)), "\n") }

// ParseFacts decodes Facts.String.
func ParseFacts(s string) Facts {
	facts := Facts{}
	for fact := range strings.SplitSeq(s, "\n") {
		facts[fact] = true
	}
	return facts
}

// Analysis answers questions about one package.
type Analysis struct {
	*Package
	// UsesUnsafe reports whether the package handles unsafe pointers, C or mappings.
	UsesUnsafe bool

	syntax    *inspector.Inspector
	vars      map[*types.Var]*variable
	funcs     map[*types.Func]*function
	constants map[types.Object]ast.Expr
	linknamed map[string]bool
	// trustsNothing is set when the package can make any memory invalid.
	trustsNothing bool
	// forgesAnyType is set when it makes pointers through reflection.
	forgesAnyType bool

	forged   typeutil.Map
	trusted  map[types.Type]bool
	dirty    map[*types.Var]bool
	tracked  map[*types.Var]bool
	overruns map[walkKey]bool
	sized    map[types.Type]bool
	offsets  map[*types.Struct][]int64
}

// Analyze studies p. With trustNothing set, no access is proven safe by its type or its history.
func Analyze(p *Package, trustNothing bool) *Analysis {
	a := &Analysis{
		Package: p, syntax: inspector.New(slices.Concat(p.Files, p.Generated)), trustsNothing: trustNothing,
		vars: map[*types.Var]*variable{}, funcs: map[*types.Func]*function{}, linknamed: map[string]bool{},
		constants: map[types.Object]ast.Expr{},
		trusted:   map[types.Type]bool{}, dirty: map[*types.Var]bool{}, tracked: map[*types.Var]bool{},
		overruns: map[walkKey]bool{}, sized: map[types.Type]bool{}, offsets: map[*types.Struct][]int64{},
	}
	a.findFunctions()
	a.findVariables()
	a.findForgedTypes()
	a.findDirtyVariables()
	a.findQuietFunctions()
	return a
}

// Facts returns what importers should know.
func (a *Analysis) Facts() Facts {
	facts := Facts{}
	if a.UsesUnsafe || slices.ContainsFunc(a.Types.Imports(), func(p *types.Package) bool { return a.Imported(p)[factUnsafe] }) {
		facts[factUnsafe] = true
	}
	for fn, f := range a.funcs {
		if fn.Exported() && f.quiet {
			facts[factQuiet+fn.FullName()] = true
		}
		if fn.Exported() && f.arithmetic {
			facts[factArithmetic+fn.FullName()] = true
		}
		if fn.Exported() && facts[factUnsafe] && slices.ContainsFunc(parameters(fn), a.overrunsThrough) {
			facts[factOverruns+fn.FullName()] = true
		}
	}
	for _, t := range a.forged.Keys() {
		if named, ok := t.(*types.Named); ok && named.Obj().Pkg() == a.Types && named.Obj().Exported() && holdsGoOnly(t, nil) {
			facts[factForged+named.Obj().Name()] = true
		}
	}
	return facts
}

func (a *Analysis) importedFact(pkg *types.Package, fact string) bool {
	return pkg != nil && pkg != a.Types && a.Imported(pkg)[fact]
}
