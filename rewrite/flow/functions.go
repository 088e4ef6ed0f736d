package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// function is what the syntax says about a function declared in this package.
type function struct {
	decl *ast.FuncDecl
	// open is set if it may be called from somewhere that the analysis cannot see.
	open       bool
	quiet      bool
	arithmetic bool
}

func (a *Analysis) findFunctions() {
	for _, file := range a.Files {
		for _, group := range file.Comments {
			for _, c := range group.List {
				if strings.HasPrefix(c.Text, "//go:linkname ") || strings.HasPrefix(c.Text, "//export ") {
					a.linknamed[strings.Fields(c.Text + " _")[1]] = true
				}
			}
		}
	}
	inInterface := map[string]bool{}
	for c := range a.syntax.Root().Preorder((*ast.InterfaceType)(nil)) {
		for _, method := range c.Node().(*ast.InterfaceType).Methods.List {
			for _, name := range method.Names {
				inInterface[name.Name] = true
			}
		}
	}
	for c := range a.syntax.Root().Preorder((*ast.FuncDecl)(nil)) {
		decl := c.Node().(*ast.FuncDecl)
		if fn, ok := a.Info.Defs[decl.Name].(*types.Func); ok {
			open := fn.Exported() || decl.Body == nil || a.IsExternal(fn) || decl.Recv != nil && inInterface[fn.Name()]
			a.funcs[fn] = &function{decl: decl, open: open, arithmetic: a.onlyComputes(decl)}
		}
	}
}

func (a *Analysis) noteFunctionUse(c inspector.Cursor, fn *types.Func) {
	if f := a.funcs[fn]; f != nil {
		if kind, _ := c.ParentEdge(); kind == edge.SelectorExpr_Sel {
			c = c.Parent()
			s := a.Info.Selections[c.Node().(*ast.SelectorExpr)]
			f.open = f.open || s != nil && s.Kind() == types.MethodExpr
		}
		kind, _ := c.ParentEdge()
		f.open = f.open || kind != edge.CallExpr_Fun
	} else if fn.Pkg() != nil {
		switch path, name := fn.Pkg().Path(), fn.Name(); {
		case path == "reflect" && (name == "NewAt" || name == "SliceAt"):
			a.UsesUnsafe, a.forgesAnyType = true, true
		case strings.HasSuffix(path, "goasan/poisoner"):
			a.UsesUnsafe, a.trustsNothing = true, true
		case IsSyscallPackage(path) && (strings.HasPrefix(name, "Mmap") || strings.HasPrefix(name, "Mremap")):
			a.UsesUnsafe = true
		}
	}
}

// IsSyscallPackage reports whether path is one of the packages that wrap system calls.
func IsSyscallPackage(path string) bool { return path == "syscall" || path == "golang.org/x/sys/unix" }

// IsAssembly reports whether fn is declared here without a body.
func (a *Analysis) IsAssembly(fn *types.Func) bool {
	return a.funcs[fn] != nil && a.funcs[fn].decl.Body == nil && !IsCgoName(fn.Name())
}

// parameters returns the receiver, if any, and the parameters.
func parameters(fn *types.Func) []*types.Var {
	all := slices.Collect(fn.Signature().Params().Variables())
	if receiver := fn.Signature().Recv(); receiver != nil {
		return append([]*types.Var{receiver}, all...)
	}
	return all
}

// quietPackages hold only functions that compute.
var quietPackages = []string{"math", "math/bits", "math/cmplx", "unicode", "unicode/utf8", "unicode/utf16", "strconv", "cmp"}

// IsQuiet reports whether a call can neither free memory nor learn that another
// goroutine has. What was valid before such a call is valid after it.
func (a *Analysis) IsQuiet(call *ast.CallExpr) bool {
	if _, ok := a.Conversion(call); ok || a.Builtin(call) != "" {
		return true
	}
	fn := a.Callee(call)
	switch {
	case fn == nil || fn.Pkg() == nil:
		return false
	case a.funcs[fn] != nil:
		return a.funcs[fn].quiet
	case fn.Pkg().Path() == "encoding/binary":
		return strings.Contains(fn.FullName(), "Endian).")
	case fn.Pkg().Path() == "bytes" || fn.Pkg().Path() == "strings":
		return slices.Contains([]string{"Equal", "Compare", "HasPrefix", "HasSuffix", "IndexByte"}, fn.Name())
	}
	return slices.Contains(quietPackages, fn.Pkg().Path()) || a.importedFact(fn.Pkg(), factQuiet+fn.FullName())
}

// findQuietFunctions assumes that all are quiet, then spreads each exception to its callers.
func (a *Analysis) findQuietFunctions() {
	callers := map[*function][]*function{}
	var loud []*function
	for _, f := range a.funcs {
		f.quiet = true
	}
	for _, f := range a.funcs {
		if f.decl.Body == nil || IsCgoName(f.decl.Name.Name) {
			loud = append(loud, f)
			continue
		}
		ast.Inspect(f.decl.Body, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok {
				if callee := a.funcs[a.Callee(call)]; callee != nil {
					callers[callee] = append(callers[callee], f)
				}
			}
			if a.IsLoud(n) {
				loud = append(loud, f)
			}
			return true
		})
	}
	for len(loud) > 0 {
		f := loud[len(loud)-1]
		if loud = loud[:len(loud)-1]; f.quiet {
			f.quiet, loud = false, append(loud, callers[f]...)
		}
	}
}

// IsLoud reports whether n itself, apart from its operands, may let memory be freed.
func (a *Analysis) IsLoud(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr:
		return !a.IsQuiet(n)
	case *ast.UnaryExpr:
		return n.Op == token.ARROW
	case *ast.SendStmt, *ast.SelectStmt:
		return true
	case *ast.RangeStmt:
		t := a.TypeOf(n.X)
		return t == nil || Is[*types.Chan](t) || Is[*types.Signature](t)
	}
	return false
}
