package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// IsArithmetic reports whether call only converts or combines its arguments,
// so that it may be repeated like an operator.
func (a *Analysis) IsArithmetic(call *ast.CallExpr) bool {
	fn := a.Callee(call)
	if f := a.funcs[fn]; f != nil {
		return f.arithmetic
	}
	return fn != nil && a.importedFact(fn.Pkg(), factArithmetic+fn.FullName())
}

func (a *Analysis) onlyComputes(decl *ast.FuncDecl) bool {
	if decl.Recv != nil || decl.Body == nil || len(decl.Body.List) != 1 || decl.Type.Results.NumFields() != 1 ||
		slices.ContainsFunc(decl.Type.Params.List, func(param *ast.Field) bool { return !isScalar(a.TypeOf(param.Type)) }) {
		return false
	}
	result, returns := decl.Body.List[0].(*ast.ReturnStmt)
	return returns && len(result.Results) == 1 && isScalar(a.TypeOf(decl.Type.Results.List[0].Type)) && a.isFormula(result.Results[0])
}

func isScalar(t types.Type) bool { return IsAddress(t) || Is[*types.Basic](t) && !IsString(t) }

// isFormula reports whether e reads nothing but parameters.
func (a *Analysis) isFormula(e ast.Expr) bool {
	if a.IsConstant(e) {
		return true
	}
	switch e := e.(type) {
	case *ast.Ident:
		return a.Var(e) != nil && !IsGlobal(a.Var(e))
	case *ast.ParenExpr:
		return a.isFormula(e.X)
	case *ast.UnaryExpr:
		return e.Op != token.AND && a.isFormula(e.X)
	case *ast.BinaryExpr:
		return a.isFormula(e.X) && a.isFormula(e.Y)
	case *ast.CallExpr:
		_, converts := a.Conversion(e)
		return (converts && isScalar(a.TypeOf(e)) || a.Builtin(e) == "Add") && !slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return !a.isFormula(arg) })
	}
	return false
}
