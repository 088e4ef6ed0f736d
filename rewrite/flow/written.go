package flow

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// MayBeWritten reports whether checked code may write through the pointer or slice that e yields.
func (a *Analysis) MayBeWritten(e ast.Expr) bool {
	c, ok := a.syntax.Root().FindByPos(e.Pos(), e.End())
	return !ok || a.mayBeWritten(c, map[*types.Var]bool{})
}

func (a *Analysis) mayBeWritten(c inspector.Cursor, seen map[*types.Var]bool) bool {
	kind, index := c.ParentEdge()
	parent := c.Parent()
	switch kind {
	case edge.ParenExpr_X, edge.SliceExpr_X:
		return a.mayBeWritten(parent, seen)
	case edge.BinaryExpr_X, edge.BinaryExpr_Y:
		return IsBasic(a.TypeOf(parent.Node().(ast.Expr)), types.Uintptr) && a.mayBeWritten(parent, seen)
	case edge.StarExpr_X, edge.IndexExpr_X:
		return a.isWrittenPlace(parent, seen)
	case edge.AssignStmt_Rhs:
		return a.writtenThrough(a.Var(parent.Node().(*ast.AssignStmt).Lhs[index]), seen)
	case edge.ValueSpec_Values:
		return a.writtenThrough(a.Var(parent.Node().(*ast.ValueSpec).Names[index]), seen)
	case edge.CallExpr_Args:
		return a.writtenByCall(parent, index, seen)
	}
	return kind != edge.AssignStmt_Lhs && kind != edge.RangeStmt_X
}

func (a *Analysis) isWrittenPlace(c inspector.Cursor, seen map[*types.Var]bool) bool {
	switch kind, _ := c.ParentEdge(); kind {
	case edge.ParenExpr_X, edge.IndexExpr_X:
		return a.isWrittenPlace(c.Parent(), seen)
	case edge.UnaryExpr_X, edge.SliceExpr_X:
		return isAddressOrView(a.TypeOf(c.Parent().Node().(ast.Expr))) && a.mayBeWritten(c.Parent(), seen)
	default:
		return slices.Contains([]edge.Kind{edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.SelectorExpr_X, edge.RangeStmt_Key, edge.RangeStmt_Value}, kind)
	}
}

func (a *Analysis) writtenThrough(v *types.Var, seen map[*types.Var]bool) bool {
	if v == nil || !a.IsRegister(v) || v.Kind() == types.ResultVar || !isAddressOrView(Core(v.Type())) && !IsBasic(Core(v.Type()), types.Uintptr) {
		return true
	}
	if seen[v] || a.vars[v] == nil {
		return false
	}
	seen[v] = true
	return slices.ContainsFunc(a.vars[v].uses, func(c inspector.Cursor) bool { return a.mayBeWritten(c, seen) })
}

func (a *Analysis) writtenByCall(c inspector.Cursor, index int, seen map[*types.Var]bool) bool {
	call := c.Node().(*ast.CallExpr)
	if _, ok := a.Conversion(call); ok {
		return !IsString(a.TypeOf(call)) && a.mayBeWritten(c, seen)
	}
	switch a.Builtin(call) {
	case "Add", "Slice", "SliceData":
		return index == 0 && a.mayBeWritten(c, seen)
	case "copy", "clear", "append":
		return index == 0
	case "":
	default:
		return false
	}
	switch fn := a.Callee(call); {
	case fn == nil || fn.Pkg() == nil || fn.Signature().Variadic():
		return true
	case a.hasBody(fn):
		return a.writtenThrough(fn.Signature().Params().At(index), seen)
	case fn.Pkg().Path() == "encoding/binary":
		return !strings.HasPrefix(fn.Name(), "Uint")
	default:
		return !a.IsAssembly(fn)
	}
}
