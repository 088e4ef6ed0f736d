package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/goasan/goasan/rewrite/flow"
)

func (w *walker) statements(list []ast.Stmt) {
	intact, outer := w.memory.intact, w.unsafeLines
	for _, s := range list {
		w.unsafeLines = nil
		w.statement(s)
		w.markReached(s)
	}
	w.unsafeLines = outer
	if w.leavesFunction(list) {
		w.memory.intact = intact
	}
}

// leavesFunction reports whether a block ends by returning or panicking.
func (w *walker) leavesFunction(list []ast.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	last, isExpression := list[len(list)-1].(*ast.ExprStmt)
	_, returns := list[len(list)-1].(*ast.ReturnStmt)
	return returns || isExpression && w.Builtin(last.X) == "panic"
}

// statement rewrites a statement that others can be put in front of.
func (w *walker) statement(s ast.Stmt) {
	w.at = s.Pos()
	switch s := s.(type) {
	case *ast.BlockStmt:
		w.scoped(func() { w.statements(s.List) })
	case *ast.LabeledStmt:
		w.labeled(s)
	case *ast.BranchStmt:
		w.branch(s)
	case *ast.IfStmt:
		w.ifStatement(s, false)
	case *ast.ForStmt, *ast.RangeStmt:
		w.loop(s, nil)
	case *ast.SwitchStmt, *ast.TypeSwitchStmt:
		w.switchStatement(s, s.Pos())
	case *ast.SelectStmt:
		w.selectStatement(s)
	case *ast.DeclStmt:
		w.declaration(s)
	default:
		prelude, declares := w.simple(s, s.Pos())
		assign, isAssign := s.(*ast.AssignStmt)
		defines := isAssign && assign.Tok == token.DEFINE
		// A goto may not jump over a declaration, so temporaries get a block of their own.
		w.putBefore(s, prelude, declares && !defines)
		if defines {
			w.padDeclared(s)
		}
	}
}

func (w *walker) putBefore(s ast.Stmt, prelude string, inBlock bool) {
	if inBlock && prelude != "" {
		w.surround(s, "{ "+prelude, " }")
	} else if prelude != "" {
		w.prepend(s.Pos(), prelude)
	}
}

// scoped keeps of what visit learns only what was known before, since its names go out of scope.
func (w *walker) scoped(visit func()) {
	before := w.memory
	visit()
	before.meet(w.memory)
	w.memory = before
}

// simple rewrites a statement that holds no other. pos is where a prelude will go, if it can.
func (w *walker) simple(s ast.Stmt, pos token.Pos) (prelude string, declares bool) {
	var targets []ast.Expr
	prelude, declares = w.evaluate(pos, func() {
		switch s := s.(type) {
		case *ast.ExprStmt:
			w.load(s.X)
		case *ast.SendStmt:
			w.load(s.Chan)
			w.load(s.Value)
			w.memory = memory{}
		case *ast.IncDecStmt:
			w.store(s.X, false)
			targets = []ast.Expr{s.X}
		case *ast.AssignStmt:
			w.assignment(s)
			targets = s.Lhs
		case *ast.ReturnStmt:
			w.loadAll(s.Results)
		case *ast.GoStmt:
			w.callOperands(s.Call)
		case *ast.DeferStmt:
			w.callOperands(s.Call)
		}
	})
	w.assigned(targets...)
	return prelude, declares
}

func (w *walker) assigned(targets ...ast.Expr) {
	for _, target := range targets {
		if target == nil || flow.IsBlank(target) {
			continue
		}
		v := w.PlaceOf(target).Var
		if v != nil {
			w.memory.assigned(v.Name())
		}
		if v == nil || !w.IsRegister(v) {
			w.memory.stored()
		}
	}
}

func (w *walker) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ADD_ASSIGN && flow.IsString(w.TypeOf(s.Lhs[0])) {
		w.appendToString(s.Lhs[0], s.Rhs[0])
		return
	}
	values := func() {
		for i, value := range s.Rhs {
			// _ = *p on an array only asks for a nil check.
			if len(s.Lhs) == len(s.Rhs) && flow.IsBlank(s.Lhs[i]) && flow.Is[*types.Array](w.TypeOf(value)) {
				w.address(value)
			} else if !w.paddedAllocation(value) {
				w.load(value)
			}
		}
	}
	// Checking the reads first gives reports in the order of the accesses, and spares a swap its second pair.
	readsFirst := !slices.ContainsFunc(slices.Concat(s.Lhs, s.Rhs), func(e ast.Expr) bool { return !w.isPure(e) })
	if readsFirst {
		values()
	}
	// If a later target panics, the earlier ones have been assigned, and a deferred call can see that.
	observable := false
	for _, target := range s.Lhs {
		w.store(target, observable)
		observable = observable || !flow.IsBlank(target) && (w.fn.hasDefer || !w.inRegisters(target))
	}
	if !readsFirst {
		values()
	}
}

func (w *walker) declaration(s *ast.DeclStmt) {
	decl := s.Decl.(*ast.GenDecl)
	pos := s.Pos()
	if len(decl.Specs) > 1 {
		pos = token.NoPos // one may refer to another
	}
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			w.memory.assigned(spec.Name.Name)
		case *ast.ValueSpec:
			if decl.Tok == token.VAR {
				prelude, _ := w.evaluate(pos, func() { w.loadAll(spec.Values) })
				w.putBefore(s, prelude, false)
			}
			for _, name := range spec.Names {
				w.memory.assigned(name.Name)
			}
		}
	}
	w.padDeclared(s)
}

// header rewrites the optional statement and the expression that open an if or a
// switch. Only the first of them can have a prelude.
func (w *walker) header(init ast.Stmt, pos token.Pos, visit func()) (prelude string, declares bool) {
	if init == nil {
		return w.evaluate(pos, visit)
	}
	prelude, declares = w.simple(init, pos)
	w.evaluateInPlace(visit)
	return prelude, declares
}

func (w *walker) ifStatement(s *ast.IfStmt, afterElse bool) {
	before := w.memory
	prelude, declares := w.header(s.Init, s.Pos(), func() { w.load(s.Cond) })
	start, end := w.memory, w.memory
	if s.Init != nil {
		end.meet(before)
	}
	w.statements(s.Body.List)
	if !w.jumpsAway(s.Body.List) {
		end.meet(w.memory)
	}
	w.memory = start
	if next, ok := s.Else.(*ast.IfStmt); ok {
		w.ifStatement(next, true)
	} else if s.Else != nil {
		w.statement(s.Else)
	}
	end.meet(w.memory)
	w.memory = end
	w.putBefore(s, prelude, declares || afterElse)
}

func (w *walker) jumpsAway(list []ast.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	_, jumps := list[len(list)-1].(*ast.BranchStmt)
	return jumps || w.leavesFunction(list)
}

func (w *walker) switchStatement(s ast.Stmt, pos token.Pos) {
	var prelude string
	var declares bool
	var body *ast.BlockStmt
	switch s := s.(type) {
	case *ast.SwitchStmt:
		body = s.Body
		prelude, declares = w.header(s.Init, pos, func() { w.switchTag(s) })
		for _, clause := range body.List {
			for _, value := range clause.(*ast.CaseClause).List {
				w.evaluateInPlace(func() { w.conditionally(func() { w.caseValue(s.Tag, value) }) })
			}
		}
	case *ast.TypeSwitchStmt:
		body = s.Body
		prelude, declares = w.header(s.Init, pos, func() { w.typeSwitchGuard(s.Assign) })
	}
	start, fallsThrough := w.memory, false
	for _, clause := range body.List {
		list := clause.(*ast.CaseClause).Body
		if w.memory = start; fallsThrough {
			w.memory.checked = nil
		}
		w.statements(list)
		if len(list) > 0 {
			branch, ok := list[len(list)-1].(*ast.BranchStmt)
			fallsThrough = ok && branch.Tok == token.FALLTHROUGH
		}
	}
	w.memory = memory{intact: start.intact}
	w.putBefore(s, prelude, declares)
}

func (w *walker) typeSwitchGuard(guard ast.Stmt) {
	switch guard := guard.(type) {
	case *ast.ExprStmt:
		w.load(ast.Unparen(guard.X).(*ast.TypeAssertExpr).X)
	case *ast.AssignStmt:
		w.load(ast.Unparen(guard.Rhs[0]).(*ast.TypeAssertExpr).X)
		w.memory.assigned(guard.Lhs[0].(*ast.Ident).Name)
	}
}

func (w *walker) selectStatement(s *ast.SelectStmt) {
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CommClause)
		w.memory = memory{}
		switch comm := clause.Comm.(type) {
		case *ast.AssignStmt:
			// The targets are evaluated only once the case is chosen.
			w.evaluateInPlace(func() { w.load(ast.Unparen(comm.Rhs[0]).(*ast.UnaryExpr).X) })
			for _, target := range comm.Lhs {
				w.memory = memory{}
				w.evaluateInPlace(func() { w.store(target, false) })
			}
		case *ast.ExprStmt:
			w.evaluateInPlace(func() { w.load(ast.Unparen(comm.X).(*ast.UnaryExpr).X) })
		case *ast.SendStmt:
			w.evaluateInPlace(func() { w.load(comm.Chan) })
			w.evaluateInPlace(func() { w.load(comm.Value) })
		}
		w.memory = memory{}
		w.statements(clause.Body)
	}
	w.memory = memory{}
}
