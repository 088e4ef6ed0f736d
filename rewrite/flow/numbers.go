package flow

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
)

// IsKeptAsNumber reports whether the result of a uintptr(pointer) conversion
// leaves its expression: it is assigned, returned, or passed to a function that
// is not a system call.
func (a *Analysis) IsKeptAsNumber(conversion *ast.CallExpr) bool {
	c, ok := a.syntax.Root().FindByPos(conversion.Pos(), conversion.End())
	for ; ok; c = c.Parent() {
		switch kind, _ := c.ParentEdge(); kind {
		case edge.ParenExpr_X:
		case edge.BinaryExpr_X, edge.BinaryExpr_Y:
			ok = a.IsPointerAsNumber(c.Parent().Node().(ast.Expr))
		case edge.CallExpr_Args:
			call := c.Parent().Node().(*ast.CallExpr)
			if _, isConversion := a.Conversion(call); !isConversion {
				fn := a.Callee(call)
				return a.Builtin(call) == "" && (fn == nil || fn.Pkg() == nil || !IsSyscallPackage(fn.Pkg().Path()))
			}
			ok = !IsBasic(a.TypeOf(call), types.UnsafePointer)
		case edge.AssignStmt_Rhs:
			// The compiler recognises a store to a reflect header by its exact form.
			for _, target := range c.Parent().Node().(*ast.AssignStmt).Lhs {
				if field := a.Field(target); field != nil && field.Pkg().Path() == "reflect" {
					return false
				}
			}
			return true
		default:
			return true
		}
	}
	return false
}

// WasStoredAsNumber reports whether the number that e turns back into a pointer
// has been out of the collector's sight: in memory, or in a variable across a call.
// A parameter is covered where its function is entered.
func (a *Analysis) WasStoredAsNumber(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		return !a.IsPointerAsNumber(e) && (a.WasStoredAsNumber(e.X) || a.IsConstant(e.X) && a.WasStoredAsNumber(e.Y))
	case *ast.CallExpr:
		if operand, ok := a.Conversion(e); ok {
			return !IsAddress(a.TypeOf(operand)) && a.WasStoredAsNumber(operand)
		}
		return true
	case *ast.SelectorExpr:
		field := a.Field(e)
		return field == nil || field.Pkg().Path() != "reflect"
	case *ast.Ident:
		v := a.Var(e)
		if v == nil || IsGlobal(v) {
			return v != nil
		}
		info := a.vars[v]
		if info == nil || info.value == nil {
			return false
		}
		return a.WasStoredAsNumber(info.value) || a.callsBetween(info.value, e)
	}
	return true
}

// callsBetween reports whether a call that cannot be inlined away is written after from and before to.
func (a *Analysis) callsBetween(from, to ast.Node) bool {
	enclosing, ok := a.syntax.Root().FindByPos(from.Pos(), to.End())
	if !ok {
		return false
	}
	for c := range enclosing.Preorder((*ast.CallExpr)(nil)) {
		call := c.Node().(*ast.CallExpr)
		if call.Pos() >= to.Pos() {
			break
		}
		if call.Pos() >= from.End() && call.End() <= to.Pos() && !a.IsQuiet(call) {
			return true
		}
	}
	return false
}
