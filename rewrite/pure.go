package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/goasan/goasan/rewrite/flow"
)

// Longer expressions are not repeated, which keeps the output linear in the input.
const longestRepeated = 600

var pureBuiltins = []string{"len", "cap", "min", "max", "Add", "Slice", "SliceData", "String", "StringData", "Sizeof", "Offsetof", "Alignof"}

// isPure reports whether e can be evaluated once more at little cost and with no effect.
func (w *walker) isPure(e ast.Expr) bool {
	_, isTemp := w.eval.temps[e]
	return isTemp || e.End()-e.Pos() < longestRepeated && w.everyOperand(e, func(ast.Expr) bool { return true })
}

// everyOperand reports whether e is pure and holds is true of each part that reads a variable or memory.
func (w *walker) everyOperand(e ast.Expr, holds func(ast.Expr) bool) bool {
	all := func(operands ...ast.Expr) bool {
		return !slices.ContainsFunc(operands, func(o ast.Expr) bool { return o != nil && !w.everyOperand(o, holds) })
	}
	if _, isTemp := w.eval.temps[e]; isTemp {
		return true
	}
	if w.IsConstant(e) {
		return !strings.Contains(w.text(e), "`")
	}
	switch e := e.(type) {
	case *ast.Ident:
		return holds(e)
	case *ast.ParenExpr:
		return all(e.X)
	case *ast.SelectorExpr:
		return w.Var(e) != nil && holds(e) || w.Field(e) != nil && holds(e) && all(e.X)
	case *ast.StarExpr:
		return holds(e) && all(e.X)
	case *ast.IndexExpr:
		return flow.Elem(w.TypeOf(e.X)) != nil && holds(e) && all(e.X, e.Index)
	case *ast.SliceExpr:
		return w.addressOperands(e.X, holds) && all(e.Low, e.High, e.Max)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return w.everyAddressOperand(e.X, holds)
		}
		return e.Op != token.ARROW && all(e.X)
	case *ast.BinaryExpr:
		t := w.TypeOf(e.X)
		return flow.Is[*types.Basic](t) && !flow.IsString(t) && all(e.X, e.Y)
	case *ast.CallExpr:
		if operand, ok := w.Conversion(e); ok {
			to, from := w.TypeOf(e), w.TypeOf(operand)
			return (to == nil || !flow.Is[*types.Interface](to)) && flow.IsString(to) == flow.IsString(from) && all(operand)
		}
		return w.IsArithmetic(e) && all(e.Args...) || slices.Contains(pureBuiltins, w.Builtin(e)) && !flow.Is[*types.Chan](w.TypeOf(e.Args[0])) && all(e.Args...)
	}
	return false
}

// addressOperands is everyOperand for what is indexed, sliced or selected from.
func (w *walker) addressOperands(x ast.Expr, holds func(ast.Expr) bool) bool {
	if t := w.TypeOf(x); flow.Is[*types.Array](t) || flow.Is[*types.Struct](t) {
		return w.everyAddressOperand(x, holds)
	}
	return w.everyOperand(x, holds)
}

// everyAddressOperand is everyOperand for &e.
func (w *walker) everyAddressOperand(e ast.Expr, holds func(ast.Expr) bool) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		return w.everyOperand(e.X, holds)
	case *ast.SelectorExpr:
		return w.Var(e) != nil || w.Field(e) != nil && w.addressOperands(e.X, holds) && (w.PlaceOf(e).Embedded == nil || holds(e))
	case *ast.IndexExpr:
		return w.addressOperands(e.X, holds) && w.everyOperand(e.Index, holds)
	case *ast.Ident:
		return true
	}
	return false
}

// inRegisters reports whether e is a variable that no store to memory can change.
func (w *walker) inRegisters(e ast.Expr) bool {
	v := w.PlaceOf(e).Var
	return v != nil && w.IsRegister(v)
}

// neverChanges reports whether e is part of a variable that is never reassigned.
func (w *walker) neverChanges(e ast.Expr) bool {
	v := w.PlaceOf(e).Var
	return v != nil && w.IsStable(v)
}

// meansTheSameAt reports whether each name in e still refers to the same thing at pos.
func (w *walker) meansTheSameAt(e ast.Expr, pos token.Pos) bool {
	scope, same := w.Types.Scope().Innermost(pos), true
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			same = same && w.meansTheSameAt(n.X, pos)
			return false
		case *ast.Ident:
			_, found := scope.LookupParent(n.Name, pos)
			same = same && found == w.Info.Uses[n]
		}
		return same
	})
	return same
}

func (w *walker) text(n ast.Node) string {
	return string(w.source[w.file.Offset(n.Pos()):w.file.Offset(n.End())])
}

// plain returns a pure expression on one line, without checks.
func (w *walker) plain(e ast.Expr) string {
	var edits []edit
	if len(w.eval.temps) > 0 {
		ast.Inspect(e, func(n ast.Node) bool {
			operand, _ := n.(ast.Expr)
			name, isTemp := w.eval.temps[operand]
			if isTemp {
				edits = append(edits, w.replacement(n.Pos(), n.End(), name))
			}
			return !isTemp
		})
	}
	return oneLine(w.render(w.file.Offset(e.Pos()), w.file.Offset(e.End()), edits))
}
