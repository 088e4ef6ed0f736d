package load

import (
	"go/ast"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"
)

// typecheckCgo makes go/packages give the files that import "C" as they were
// written, typed against cgo's declarations. The constant is not exported.
const typecheckCgo = packages.NeedModule >> 1

// cFunctions are the C functions that a package both calls and takes the address
// of. go/types takes C.f for the address in both places, so the address gets
// another name while the package is checked.
type cFunctions map[string]bool

const (
	addressPrefix = "_Cfpvar_fp_"
	addressSuffix = "·address"
)

// find looks for such functions, and reports whether there are any.
func (c cFunctions) find(roots []*packages.Package) bool {
	for p := range packages.Postorder(roots) {
		if len(p.TypeErrors) == 0 {
			continue
		}
		for _, declared := range p.Types.Scope().Names() {
			if name, ok := strings.CutPrefix(declared, addressPrefix); ok && p.Types.Scope().Lookup("_Cfunc_"+name) != nil {
				c[name] = true
			}
		}
	}
	return len(c) > 0
}

func (c cFunctions) rename(file *ast.File) {
	if len(c) == 0 {
		return
	}
	astutil.Apply(file, func(at *astutil.Cursor) bool {
		switch n := at.Node().(type) {
		case *ast.Ident:
			if name, ok := strings.CutPrefix(n.Name, addressPrefix); ok && c[name] {
				n.Name += addressSuffix
			}
		case *ast.SelectorExpr:
			if pkg, ok := n.X.(*ast.Ident); ok && pkg.Name == "C" && c[n.Sel.Name] && at.Name() != "Fun" {
				n.Sel.Name += addressSuffix
			}
		}
		return true
	}, nil)
}

// restoreNames undoes rename, since the length of a name gives its end.
func restoreNames(file *ast.File) {
	for n := range ast.Preorder(file) {
		if name, ok := n.(*ast.Ident); ok {
			name.Name = strings.TrimSuffix(name.Name, addressSuffix)
		}
	}
}
