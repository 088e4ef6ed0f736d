package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// variable is what the syntax says about a variable or a field.
type variable struct {
	value      ast.Expr // what it was declared with, if that is one expression
	reassigned bool     // as a whole or in part
	redeclared bool     // by a := that also declares others
	shared     bool     // assigned by a function other than its own
	// addresses are the expressions that yield a pointer or slice into it.
	addresses []inspector.Cursor
	// uses are kept for locals that can carry an address.
	uses []inspector.Cursor
}

func (a *Analysis) variable(v *types.Var) *variable {
	info := a.vars[v]
	if info == nil {
		info = new(variable)
		a.vars[v] = info
	}
	return info
}

// IsRegister reports whether v changes only by the assignments in its own function.
func (a *Analysis) IsRegister(v *types.Var) bool {
	info := a.vars[v]
	return !IsGlobal(v) && !v.IsField() && (info == nil || !info.shared && info.addresses == nil)
}

// IsStable reports whether v keeps the value that it starts with.
func (a *Analysis) IsStable(v *types.Var) bool {
	return a.IsRegister(v) && (a.vars[v] == nil || !a.vars[v].reassigned)
}

// Definition returns the only value that v ever has, or nil.
func (a *Analysis) Definition(v *types.Var) ast.Expr {
	if v == nil || !a.IsStable(v) || a.vars[v] == nil {
		return nil
	}
	return a.vars[v].value
}

// IsAddressed reports whether the package takes an address inside v.
func (a *Analysis) IsAddressed(v *types.Var) bool {
	return a.vars[v] != nil && a.vars[v].addresses != nil
}

// IsExternal reports whether something other than Go code may define or change a global.
func (a *Analysis) IsExternal(v types.Object) bool {
	return v.Pkg() == a.Types && (a.linknamed[v.Name()] || IsCgoName(v.Name()) || a.Assembly != "" && strings.Contains(a.Assembly, "·"+v.Name()))
}

func (a *Analysis) findVariables() {
	for c := range a.syntax.Root().Preorder() {
		switch n := c.Node().(type) {
		case *ast.Ident:
			a.noteUse(c, n)
		case *ast.AssignStmt:
			for i, lhs := range n.Lhs {
				a.noteAssignment(c, lhs, n.Tok == token.DEFINE, single(n.Rhs, i, len(n.Lhs)))
			}
		case *ast.ValueSpec:
			for i, name := range n.Names {
				value := single(n.Values, i, len(n.Names))
				if constant, ok := a.Info.Defs[name].(*types.Const); ok {
					a.constants[constant] = value
				}
				a.noteAssignment(c, name, true, value)
			}
		case *ast.IncDecStmt:
			a.noteAssignment(c, n.X, false, nil)
		case *ast.RangeStmt:
			// Before Go 1.22 the variables of a loop are assigned again in each turn.
			a.noteAssignment(c, n.Key, false, nil)
			a.noteAssignment(c, n.Value, false, nil)
		case *ast.FuncType:
			a.noteResults(n)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				a.noteAddress(c, n.X)
			}
		case *ast.SliceExpr:
			if Is[*types.Array](a.TypeOf(n.X)) {
				a.noteAddress(c, n.X)
			}
		case *ast.SelectorExpr:
			if a.TakesReceiverAddress(n) {
				a.noteAddress(c, n.X)
			}
		}
	}
}

func single(values []ast.Expr, i, targets int) ast.Expr {
	if len(values) != targets {
		return nil
	}
	return values[i]
}

// TakesReceiverAddress reports whether x.m means (&x).m, or the like for an embedded field.
func (a *Analysis) TakesReceiverAddress(e *ast.SelectorExpr) bool {
	s := a.Info.Selections[e]
	return s != nil && s.Kind() == types.MethodVal && HasPointerReceiver(s) && !Is[*types.Pointer](a.TypeOf(e.X))
}

// HasPointerReceiver reports whether the selected method is declared on a pointer.
func HasPointerReceiver(s *types.Selection) bool {
	receiver := s.Obj().(*types.Func).Signature().Recv()
	return receiver != nil && Is[*types.Pointer](types.Unalias(receiver.Type()))
}

func (a *Analysis) noteUse(c inspector.Cursor, name *ast.Ident) {
	switch object := a.Info.Uses[name].(type) {
	case *types.Var:
		if t := Core(object.Type()); !object.IsField() && !IsGlobal(object) && (IsAddress(t) || refers(t) || IsBasic(t, types.Uintptr)) {
			info := a.variable(object)
			info.uses = append(info.uses, c)
		}
	case *types.Func:
		a.noteFunctionUse(c, object.Origin())
	}
}

// A return statement assigns to named results.
func (a *Analysis) noteResults(signature *ast.FuncType) {
	if signature.Results == nil {
		return
	}
	for _, field := range signature.Results.List {
		for _, name := range field.Names {
			if v := a.Var(name); v != nil {
				a.variable(v).reassigned = true
			}
		}
	}
}

func (a *Analysis) noteAssignment(c inspector.Cursor, lhs ast.Expr, declaring bool, value ast.Expr) {
	if lhs == nil {
		return
	}
	v := a.PlaceOf(lhs).Var
	if v == nil {
		return
	}
	info := a.variable(v)
	if name, ok := lhs.(*ast.Ident); ok && declaring && a.Info.Defs[name] != nil {
		info.value = value
		return
	}
	info.reassigned, info.redeclared = true, info.redeclared || declaring
	for literal := range c.Enclosing((*ast.FuncLit)(nil)) {
		info.shared = info.shared || v.Pos() < literal.Node().Pos()
		break
	}
}

func (a *Analysis) noteAddress(c inspector.Cursor, x ast.Expr) {
	for _, v := range []*types.Var{a.PlaceOf(x).Var, a.Field(x)} {
		if v != nil {
			info := a.variable(v)
			info.addresses = append(info.addresses, c)
		}
	}
}
