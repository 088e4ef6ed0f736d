package rewrite

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/goasan/goasan/rewrite/flow"
)

// A local that unsafe code may overrun moves into a guard.Padded. Its function
// poisons the padding where the local is declared, and defers marking it as returned.

// Larger locals would move to the heap, or take several copies to initialise.
const largestPadded = 32 << 10

// padding is the plan for one top-level declaration.
type padding struct {
	// functions lists the padded locals of each function, in order.
	functions   map[*ast.FuncType][]*paddedLocal
	statements  map[ast.Stmt][]*paddedLocal
	allocations map[ast.Expr]*paddedLocal
}

type paddedLocal struct {
	v            *types.Var
	name, record string
	// Exactly one of these describes how the wrapper is declared; none means as a copy.
	spec       *ast.ValueSpec // var x T, whose type is changed
	allocation ast.Expr       // x := new(T), make([]T, n) or &T{}
}

func (w *walker) planPadding(decl ast.Decl) {
	w.padding = padding{}
	if fn, ok := decl.(*ast.FuncDecl); ok {
		if fn.Body == nil || flow.HasDirective(fn.Doc, "go:nosplit") || flow.HasDirective(fn.Doc, ignoreDirective) || flow.HasDirective(fn.Doc, "go:cgo_unsafe_args") {
			return
		}
		w.planFunction(fn.Type, fn.Body)
	}
	for n := range ast.Preorder(decl) {
		if lit, ok := n.(*ast.FuncLit); ok {
			w.planFunction(lit.Type, lit.Body)
		}
	}
	renamed := map[types.Object]string{}
	for _, locals := range w.padding.functions {
		for _, local := range locals {
			if local.allocation == nil {
				renamed[local.v] = local.name + ".V"
			}
		}
	}
	if len(renamed) == 0 {
		return
	}
	for n := range ast.Preorder(decl) {
		if name, ok := n.(*ast.Ident); ok && renamed[w.Info.Uses[name]] != "" {
			w.renames = append(w.renames, w.replacement(name.Pos(), name.End(), renamed[w.Info.Uses[name]]))
		}
	}
	slices.SortFunc(w.renames, func(x, y edit) int { return cmp.Compare(x.start, y.start) })
}

func (w *walker) planFunction(signature *ast.FuncType, body *ast.BlockStmt) {
	add := func(s ast.Stmt, local *paddedLocal) {
		p := &w.padding
		if p.functions == nil {
			*p = padding{map[*ast.FuncType][]*paddedLocal{}, map[ast.Stmt][]*paddedLocal{}, map[ast.Expr]*paddedLocal{}}
		}
		local.name, local.record = w.fresh("_"+local.v.Name()), "&"+localsName+"["+itoa(len(p.functions[signature]))+"]"
		p.functions[signature], p.statements[s] = append(p.functions[signature], local), append(p.statements[s], local)
		if local.allocation != nil {
			p.allocations[local.allocation] = local
		}
	}
	for _, field := range signature.Params.List {
		for _, name := range field.Names {
			if v := w.Var(name); w.needsPadding(v) {
				add(body, &paddedLocal{v: v})
			}
		}
	}
	ast.Inspect(body, func(n ast.Node) bool {
		var list []ast.Stmt
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.RangeStmt:
			return !flow.Is[*types.Signature](w.TypeOf(n.X)) // its body is a function with a frame of its own
		case *ast.BlockStmt:
			list = n.List
		case *ast.CaseClause:
			list = n.Body
		case *ast.CommClause:
			list = n.Body
		}
		for _, s := range list {
			for _, local := range w.localsToPad(s) {
				add(s, local)
			}
		}
		return true
	})
}

func (w *walker) needsPadding(v *types.Var) bool {
	return v != nil && w.NeedsRedzone(v) && w.canPad(v.Type())
}

func (w *walker) canPad(t types.Type) bool {
	size, known := w.SizeOf(t)
	return !known || size > 0 && size <= largestPadded
}

func (w *walker) localsToPad(s ast.Stmt) (locals []*paddedLocal) {
	switch s := s.(type) {
	case *ast.AssignStmt:
		for _, target := range s.Lhs {
			if v := w.Var(target); s.Tok != token.DEFINE || v == nil || v.Pos() != target.Pos() {
				continue
			} else if w.needsPadding(v) {
				locals = append(locals, &paddedLocal{v: v})
			} else if len(s.Lhs) == 1 && w.isPaddable(s.Rhs[0]) && w.AllocationNeedsRedzone(v) {
				locals = append(locals, &paddedLocal{v: v, allocation: s.Rhs[0]})
			}
		}
	case *ast.DeclStmt:
		specs := s.Decl.(*ast.GenDecl).Specs
		for _, spec := range specs {
			spec, ok := spec.(*ast.ValueSpec)
			for i := 0; ok && i < len(spec.Names); i++ {
				switch v := w.Var(spec.Names[i]); {
				case !w.needsPadding(v):
				case len(spec.Names) == 1 && spec.Values == nil:
					locals = append(locals, &paddedLocal{v: v, spec: spec})
				case len(specs) == 1:
					locals = append(locals, &paddedLocal{v: v})
				}
			}
		}
	}
	return locals
}

// isPaddable reports whether e allocates memory of a constant size, which the compiler may put in the frame.
func (w *walker) isPaddable(e ast.Expr) bool {
	if x, isAddress := flow.AddressOf(e); isAddress {
		_, isLiteral := x.(*ast.CompositeLit)
		return isLiteral && e == ast.Unparen(e) && w.canPad(w.Info.TypeOf(x))
	}
	call, _ := e.(*ast.CallExpr)
	switch name := w.Builtin(e); {
	case name == "" || w.line(e.Pos()) != w.line(e.End()):
		return false
	case name == "new":
		return w.Info.Types[call.Args[0]].IsType() && w.canPad(w.Info.TypeOf(call.Args[0]))
	case name == "make":
		_, isSliceLiteral := call.Args[0].(*ast.ArrayType)
		capacity, isConstant := w.IntValue(call.Args[len(call.Args)-1])
		return isSliceLiteral && isConstant && w.IsConstant(call.Args[1]) && w.canPad(types.NewArray(flow.Elem(w.TypeOf(e)), capacity))
	}
	return false
}

const localsName = "_goasanLocals"

// enterFunction returns the statements that open a function with padded locals.
func (w *walker) enterFunction(signature *ast.FuncType) string {
	locals := w.padding.functions[signature]
	if locals == nil {
		return ""
	}
	w.fn.small, w.fn.keepsInlining = false, false
	text := " var " + localsName + " [" + itoa(len(locals)) + "]" + guardName + ".Local; defer " + guardName + ".Leave(" + localsName + "[:])"
	for _, local := range locals {
		if local.v.Pos() < signature.End() {
			text += w.enterLocal(local)
		}
	}
	return text + ";"
}

func (w *walker) enterLocal(local *paddedLocal) (text string) {
	if local.spec == nil && local.allocation == nil {
		text = "; " + local.name + " := " + guardName + ".Pad(" + local.v.Name() + ")"
	}
	return text + "; " + guardName + ".Enter(" + local.record + ", &" + local.name + ", " + strconv.Quote(w.declared(local.v)) + ")"
}

// padDeclared pads the locals that s declares.
func (w *walker) padDeclared(s ast.Stmt) {
	for _, local := range w.padding.statements[s] {
		if local.spec != nil {
			w.replace(local.spec.Names[0], local.name)
			w.surround(local.spec.Type, guardName+".Padded[", "]")
		}
		if local.allocation != nil {
			w.padAllocation(s.(*ast.AssignStmt), local)
		} else {
			w.append(s.End(), w.enterLocal(local))
		}
	}
}

// paddedAllocation visits e if it is an allocation that padAllocation will replace.
func (w *walker) paddedAllocation(e ast.Expr) bool {
	literal, isLiteral := flow.AddressOf(e)
	if w.padding.allocations[e] != nil && isLiteral {
		w.load(literal)
	}
	return w.padding.allocations[e] != nil
}

// padAllocation turns x := allocation into the declaration of a wrapper, and declares x after it.
func (w *walker) padAllocation(s *ast.AssignStmt, local *paddedLocal) {
	value := "&" + local.name + ".V"
	w.replace(s.Lhs[0], local.name)
	if address, ok := local.allocation.(*ast.UnaryExpr); ok {
		w.edits = append(w.edits, w.replacement(address.OpPos, address.OpPos+1, guardName+".Pad("))
		w.append(address.End(), ")")
	} else {
		call := local.allocation.(*ast.CallExpr)
		t := w.plain(call.Args[0])
		if slice, ok := call.Args[0].(*ast.ArrayType); ok && w.Builtin(call) == "make" {
			t = "[" + w.plain(call.Args[len(call.Args)-1]) + "]" + w.plain(slice.Elt)
			value = local.name + ".V[:" + w.plain(call.Args[1]) + "]"
		}
		w.replace(call, guardName+".Padded["+t+"]{}")
	}
	w.append(s.End(), w.enterLocal(local)+"; "+local.v.Name()+" := "+value)
}
