package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// A pointer, slice or string is clean if it can only have come from make, new,
// a literal or the address of a variable. The analysis ignores the order of
// statements: a variable is dirty if any assignment anywhere gives it a dirty value.

// IsClean reports whether all memory that e refers to is valid.
func (a *Analysis) IsClean(e ast.Expr) bool {
	return a.cleanIf(e, func(v *types.Var) bool { return !a.dirty[v] })
}

// IsCleanPlace reports whether p lies in valid memory.
func (a *Analysis) IsCleanPlace(p Place) bool {
	return a.cleanPlaceIf(p, func(v *types.Var) bool { return !a.dirty[v] })
}

func (a *Analysis) cleanPlaceIf(p Place, holds func(*types.Var) bool) bool {
	switch {
	case p.Base != nil:
		return a.cleanIf(p.Base, holds)
	case p.Embedded != nil:
		return a.IsTrusted(p.Container)
	}
	return p.Var == nil || !a.trustsNothing || !a.IsAddressed(p.Var)
}

// cleanIf reports whether e is clean, given that the variables it passes to holds are.
func (a *Analysis) cleanIf(e ast.Expr, holds func(*types.Var) bool) bool {
	e = ast.Unparen(e)
	t := a.TypeOf(e)
	if a.IsConstant(e) || refers(t) && !IsString(t) && a.IsTrusted(Elem(t)) {
		return true
	}
	if a.trustsNothing {
		return false
	}
	if v := a.Var(e); v != nil {
		return a.isTracked(v) && holds(v)
	}
	switch e := e.(type) {
	case *ast.SelectorExpr:
		field := a.Field(e)
		return field != nil && a.isTracked(field) && holds(field)
	case *ast.CompositeLit:
		return true
	case *ast.UnaryExpr:
		return e.Op == token.AND && a.cleanPlaceIf(a.PlaceOf(e.X), holds)
	case *ast.SliceExpr:
		if Is[*types.Array](a.TypeOf(e.X)) {
			return a.cleanPlaceIf(a.PlaceOf(e.X), holds)
		}
		return a.cleanIf(e.X, holds)
	case *ast.BinaryExpr:
		// Concatenation returns an operand as it is when the others are empty.
		return a.isNonEmptyConstant(e.Y) || a.isNonEmptyConstant(e.X) || a.cleanIf(e.Y, holds) && a.cleanIf(e.X, holds)
	case *ast.CallExpr:
		return a.cleanCallIf(e, holds)
	}
	return false
}

func (a *Analysis) isNonEmptyConstant(e ast.Expr) bool {
	value := a.Info.Types[e].Value
	return value != nil && value.String() != `""`
}

func (a *Analysis) cleanCallIf(call *ast.CallExpr, holds func(*types.Var) bool) bool {
	if operand, ok := a.Conversion(call); ok {
		to, from := a.TypeOf(call), a.TypeOf(operand)
		copies := to != nil && from != nil && IsString(to) != IsString(from)
		return copies || (refers(from) || a.IsConstant(operand)) && a.cleanIf(operand, holds)
	}
	switch a.Builtin(call) {
	case "make", "new":
		return true
	case "append":
		return a.cleanIf(call.Args[0], holds)
	}
	if fn := a.Callee(call); a.hasBody(fn) && fn.Signature().Results().Len() == 1 {
		result := fn.Signature().Results().At(0)
		return a.isTracked(result) && holds(result)
	}
	return false
}

func (a *Analysis) hasBody(fn *types.Func) bool {
	return a.funcs[fn] != nil && a.funcs[fn].decl.Body != nil && !IsCgoName(fn.Name())
}

// isTracked reports whether the analysis sees every assignment to v.
func (a *Analysis) isTracked(v *types.Var) bool { return a.tracked[v] && !a.IsAddressed(v) }

func (a *Analysis) findDirtyVariables() {
	a.findTrackedVariables()
	feeds := map[*types.Var][]*types.Var{}
	assign := func(target *types.Var, value ast.Expr) {
		if target == nil || !a.isTracked(target) || a.dirty[target] {
			return
		}
		a.dirty[target] = value == nil || !a.cleanIf(value, func(source *types.Var) bool {
			feeds[source] = append(feeds[source], target)
			return true
		})
	}
	a.eachAssignment(assign)
	var work []*types.Var
	for v, dirty := range a.dirty {
		if dirty {
			work = append(work, v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, target := range feeds[v] {
			if !a.dirty[target] {
				a.dirty[target], work = true, append(work, target)
			}
		}
	}
}

func (a *Analysis) findTrackedVariables() {
	track := func(v *types.Var) { a.tracked[v] = refers(v.Type().Underlying()) }
	for c := range a.syntax.Root().Preorder((*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil)) {
		var names []ast.Expr
		switch n := c.Node().(type) {
		case *ast.AssignStmt:
			names = n.Lhs
		case *ast.ValueSpec:
			for _, name := range n.Names {
				names = append(names, name)
			}
		}
		for _, name := range names {
			if v := a.Var(name); v != nil && v.Pos() == name.Pos() && (!IsGlobal(v) || !v.Exported() && !a.IsExternal(v)) {
				track(v)
			}
		}
	}
	for fn, f := range a.funcs {
		for v := range fn.Signature().Results().Variables() {
			track(v)
		}
		for i := 0; !f.open && i < fn.Signature().Params().Len(); i++ {
			track(fn.Signature().Params().At(i))
		}
	}
	// A value of an unnamed struct type can be assigned to a named one without naming its fields.
	inUnnamed := map[string]bool{}
	var fields []*types.Var
	for c := range a.syntax.Root().Preorder((*ast.StructType)(nil)) {
		spec, isNamed := c.Parent().Node().(*ast.TypeSpec)
		isNamed = isNamed && !spec.Assign.IsValid()
		for field := range a.Info.TypeOf(c.Node().(ast.Expr)).(*types.Struct).Fields() {
			if !isNamed {
				inUnnamed[field.Name()] = true
			} else if !field.Exported() && !field.Embedded() && a.IsTrusted(a.Info.Defs[spec.Name].Type()) {
				fields = append(fields, field)
			}
		}
	}
	for _, field := range fields {
		if !inUnnamed[field.Name()] {
			track(field)
		}
	}
	// Types that are defined from one another share their fields.
	for _, t := range a.forged.Keys() {
		a.exposeFields(t)
	}
}

// eachAssignment visits every way in which a variable gets a value; nil stands for an unknown one.
func (a *Analysis) eachAssignment(assign func(target *types.Var, value ast.Expr)) {
	target := func(lhs ast.Expr) *types.Var {
		if field := a.Field(lhs); field != nil {
			return field
		}
		return a.Var(lhs)
	}
	for c := range a.syntax.Root().Preorder((*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.RangeStmt)(nil),
		(*ast.CompositeLit)(nil), (*ast.CallExpr)(nil), (*ast.ReturnStmt)(nil)) {
		switch n := c.Node().(type) {
		case *ast.AssignStmt:
			for i, lhs := range n.Lhs {
				assign(target(lhs), single(n.Rhs, i, len(n.Lhs)))
			}
		case *ast.ValueSpec:
			for i := 0; i < len(n.Names) && n.Values != nil; i++ {
				assign(a.Var(n.Names[i]), single(n.Values, i, len(n.Names)))
			}
		case *ast.RangeStmt:
			assign(target(n.Key), nil)
			assign(target(n.Value), nil)
		case *ast.CompositeLit:
			a.eachFieldValue(n, assign)
		case *ast.CallExpr:
			if fn := a.Callee(n); a.hasBody(fn) {
				params := slices.Collect(fn.Signature().Params().Variables())
				for i, param := range params {
					if !fn.Signature().Variadic() || i < len(params)-1 || n.Ellipsis.IsValid() {
						assign(param, single(n.Args, i, len(params)))
					}
				}
			}
		case *ast.ReturnStmt:
			if fn := a.enclosingDeclaration(c); fn != nil && n.Results != nil {
				for i := range fn.Signature().Results().Len() {
					assign(fn.Signature().Results().At(i), single(n.Results, i, fn.Signature().Results().Len()))
				}
			}
		}
	}
}

func (a *Analysis) eachFieldValue(literal *ast.CompositeLit, assign func(*types.Var, ast.Expr)) {
	t := a.TypeOf(literal)
	if Is[*types.Pointer](t) { // an element of a slice of pointers, with its & elided
		t = Core(Elem(t))
	}
	fields, ok := t.(*types.Struct)
	for i := 0; ok && i < len(literal.Elts); i++ {
		if pair, keyed := literal.Elts[i].(*ast.KeyValueExpr); !keyed {
			assign(fields.Field(i).Origin(), literal.Elts[i])
		} else if field := a.Var(pair.Key); field != nil {
			assign(field.Origin(), pair.Value)
		}
	}
}

// enclosingDeclaration returns the function that c is directly in, or nil inside a literal.
func (a *Analysis) enclosingDeclaration(c inspector.Cursor) *types.Func {
	for enclosing := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		if decl, ok := enclosing.Node().(*ast.FuncDecl); ok {
			fn, _ := a.Info.Defs[decl.Name].(*types.Func)
			return fn
		}
		break
	}
	return nil
}
