package flow

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A local needs a redzone only if unsafe code can reach it where its bounds are
// not known from source. To find out, its address is followed outwards through
// the expressions and variables that carry it, and into the functions it is passed to.

// carrier is the state of an address as it is followed.
type carrier struct {
	unsafe  bool // it has been through unsafe.Pointer
	bounded bool // an access here would be checked against the source's bounds
	// size is what the original type refers to, or 0 once the address has been moved.
	size int64
}

type walkKey struct {
	v *types.Var
	carrier
}

// NeedsRedzone reports whether unsafe code may overrun the local v unseen.
func (a *Analysis) NeedsRedzone(v *types.Var) bool {
	info := a.vars[v]
	if info == nil || info.redeclared || slices.ContainsFunc(info.addresses, a.isReturned) {
		return false
	}
	size, _ := a.SizeOf(v.Type())
	return slices.ContainsFunc(info.addresses, func(c inspector.Cursor) bool { return a.follow(c, carrier{bounded: true, size: size}) })
}

// AllocationNeedsRedzone is NeedsRedzone for the fresh memory that v is defined to refer to.
func (a *Analysis) AllocationNeedsRedzone(v *types.Var) bool {
	return a.Definition(v) != nil && !slices.ContainsFunc(a.vars[v].uses, a.isReturned) && a.overrunsThrough(v)
}

// What is returned is on the heap, or else in the caller's frame thanks to inlining,
// which padding would prevent.
func (a *Analysis) isReturned(c inspector.Cursor) bool {
	kind, _ := c.ParentEdge()
	if parent, ok := c.Parent().Node().(ast.Expr); ok {
		_, converts := a.Conversion(parent)
		return (converts || kind == edge.ParenExpr_X) && IsAddress(a.TypeOf(parent)) && a.isReturned(c.Parent())
	}
	return kind == edge.ReturnStmt_Results
}

func (a *Analysis) overrunsThrough(v *types.Var) bool {
	switch t := Core(v.Type()).(type) {
	case *types.Pointer:
		size, _ := a.SizeOf(t.Elem())
		return a.followVariable(v, carrier{size: size})
	case *types.Slice:
		return a.followVariable(v, carrier{bounded: true})
	}
	return false
}

func (a *Analysis) followVariable(v *types.Var, state carrier) bool {
	key := walkKey{v, state}
	result, seen := a.overruns[key]
	if seen || a.vars[v] == nil {
		return result
	}
	a.overruns[key] = false
	result = slices.ContainsFunc(a.vars[v].uses, func(c inspector.Cursor) bool { return a.follow(c, state) })
	a.overruns[key] = result
	return result
}

// follow reports whether the address that c yields can lead to an unbounded access.
func (a *Analysis) follow(c inspector.Cursor, state carrier) bool {
	if method, ok := c.Node().(*ast.SelectorExpr); ok && a.Info.Selections[method] != nil {
		return a.followInto(a.Info.Selections[method].Obj().(*types.Func).Origin(), 0, state)
	}
	kind, index := c.ParentEdge()
	parent := c.Parent()
	switch kind {
	case edge.ParenExpr_X, edge.SliceExpr_X:
		return a.follow(parent, state)
	case edge.BinaryExpr_X, edge.BinaryExpr_Y:
		if state.size = 0; IsString(a.TypeOf(c.Node().(ast.Expr))) {
			return state.unsafe
		}
		return IsBasic(a.TypeOf(parent.Node().(ast.Expr)), types.Uintptr) && a.follow(parent, state)
	case edge.StarExpr_X, edge.IndexExpr_X, edge.SelectorExpr_X:
		return a.followAccess(c, state)
	case edge.CallExpr_Args:
		return a.followArgument(parent, index, state)
	case edge.AssignStmt_Rhs:
		assign := parent.Node().(*ast.AssignStmt)
		return a.followStore(assign.Lhs[index], state)
	case edge.ValueSpec_Values:
		return a.followStore(parent.Node().(*ast.ValueSpec).Names[index], state)
	case edge.RangeStmt_X:
		return state.unsafe && !state.bounded
	case edge.AssignStmt_Lhs:
		return false
	}
	return state.unsafe
}

// followAccess handles the pointer or slice at c being dereferenced.
func (a *Analysis) followAccess(c inspector.Cursor, state carrier) bool {
	fits := false
	if pointer, ok := a.TypeOf(c.Node().(ast.Expr)).(*types.Pointer); ok {
		pointee, _ := a.SizeOf(pointer.Elem())
		fits = pointee <= state.size
	}
	for {
		kind, _ := c.ParentEdge()
		parent := c.Parent()
		selector, _ := parent.Node().(*ast.SelectorExpr)
		switch {
		case kind == edge.SelectorExpr_X && a.Field(selector) == nil:
			return a.follow(parent, state) // a method
		case kind == edge.UnaryExpr_X, kind == edge.SliceExpr_X && Is[*types.Array](a.TypeOf(c.Node().(ast.Expr))):
			// The address of a part of a view knows nothing of what the view was laid over.
			part := carrier{unsafe: state.unsafe, bounded: state.bounded && !state.unsafe}
			if fits || !state.unsafe {
				part.size, _ = a.SizeOf(a.Info.TypeOf(c.Node().(ast.Expr)))
			}
			return isAddressOrView(a.TypeOf(parent.Node().(ast.Expr))) && a.follow(parent, part)
		case kind == edge.ParenExpr_X, kind == edge.StarExpr_X, kind == edge.IndexExpr_X, kind == edge.SelectorExpr_X:
			if c = parent; !refers(a.TypeOf(c.Node().(ast.Expr))) || isAddressed(c) {
				continue
			}
		}
		return state.unsafe && !state.bounded && !fits
	}
}

func isAddressed(c inspector.Cursor) bool {
	_, ok := c.Parent().Node().(*ast.UnaryExpr)
	return ok
}

// isAddressOrView reports whether the core type t is a pointer or a slice.
func isAddressOrView(t types.Type) bool { return IsAddress(t) || Is[*types.Slice](t) }

func (a *Analysis) followArgument(c inspector.Cursor, index int, state carrier) bool {
	call := c.Node().(*ast.CallExpr)
	if _, ok := a.Conversion(call); ok {
		t := a.TypeOf(call)
		state.unsafe = state.unsafe || IsBasic(t, types.UnsafePointer)
		if IsString(t) != IsString(a.TypeOf(call.Args[0])) { // it copies the bytes
			return state.unsafe && !state.bounded
		}
		return a.follow(c, state)
	}
	switch name := a.Builtin(call); name {
	case "Add", "Slice", "String":
		return index == 0 && !a.coversItsSlice(call) && a.follow(c, carrier{unsafe: true, bounded: state.bounded && name != "String"})
	case "SliceData":
		return a.follow(c, state)
	case "":
	default:
		return state.unsafe && !state.bounded && name != "len" && name != "cap" || state.unsafe && name == "append"
	}
	fn := a.Callee(call)
	switch {
	case fn == nil:
		return state.unsafe
	case IsCgoName(fn.Name()) || fn.FullName() == "runtime.KeepAlive":
		return false // what C is given lives on the heap, which has redzones of its own
	case fn.Pkg() != nil && fn.Pkg().Path() == "sync/atomic":
		return false
	case fn.Signature().Recv() != nil:
		index++
	}
	return a.followInto(fn, index, state)
}

// coversItsSlice recognises unsafe.String(unsafe.SliceData(s), len(s)) and the like, which cannot reach past s.
func (a *Analysis) coversItsSlice(call *ast.CallExpr) bool {
	length, isCall := call.Args[1].(*ast.CallExpr)
	if !isCall || a.Builtin(length) != "len" || a.Builtin(call) == "Add" {
		return false
	}
	var slice ast.Expr
	if first, ok := AddressOf(call.Args[0]); ok {
		if place := a.PlaceOf(first); place.Fixed && place.Offset == 0 && types.Identical(a.Info.TypeOf(first), place.Container) {
			slice = place.Base
		}
	} else if a.Builtin(call.Args[0]) == "SliceData" {
		slice = call.Args[0].(*ast.CallExpr).Args[0]
	}
	return a.Var(slice) != nil && a.Var(slice) == a.Var(length.Args[0])
}

func (a *Analysis) followInto(fn *types.Func, index int, state carrier) bool {
	if params := parameters(fn); a.hasBody(fn) && index < len(params) && !fn.Signature().Variadic() {
		if param := params[index]; !state.unsafe {
			return a.overrunsThrough(param)
		} else if IsAddress(Core(param.Type())) && a.IsStable(param) {
			return a.followVariable(param, carrier{unsafe: true, size: state.size})
		}
	}
	return state.unsafe || a.importedFact(fn.Pkg(), factOverruns+fn.FullName())
}

func (a *Analysis) followStore(lhs ast.Expr, state carrier) bool {
	v := a.Var(lhs)
	switch {
	case IsBlank(lhs):
		return false
	case v == nil || IsGlobal(v):
		return state.unsafe && v == nil
	case IsCgoName(v.Name()):
		return false
	case state.unsafe && !a.IsRegister(v):
		return true
	}
	state.bounded = state.bounded && a.IsStable(v) && !IsBasic(Core(v.Type()), types.Uintptr)
	return a.followVariable(v, state)
}
