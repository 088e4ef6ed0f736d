package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/goasan/goasan/rewrite/flow"
)

const (
	// A loop inside a versioned loop may be versioned again, but no deeper.
	deepestVersioning = 2
	largestVersioned  = 16 << 10 // bytes of source
	mostIntactTests   = 8
	// A larger type is likely a huge array laid over a smaller block.
	largestIntactType = 4 << 20
)

// intactTests returns the condition under which a copy of loop without checks
// on some variables is safe, and those variables. Failing early would be wrong,
// since the loop may stop before it reaches a bad byte; so the other copy stays exact.
func (w *walker) intactTests(loop ast.Stmt, reads *elements) (condition string, intact []*types.Var) {
	if w.NoProofs || w.fn.ignored || w.fn.nosplit || w.fn.keepsInlining || w.fn.versionDepth >= deepestVersioning ||
		loop.End()-loop.Pos() > largestVersioned || !runsLong(loop) || !w.canVersion(loop, reads) {
		return "", nil
	}
	var tests []string
	consider := func(v *types.Var) {
		if v == nil || slices.Contains(intact, v) || slices.Contains(w.memory.intact, v) || len(intact) == mostIntactTests {
			return
		}
		t := flow.Core(v.Type())
		size, known := w.SizeOf(flow.Elem(t))
		if !known || size > largestIntactType {
			return
		}
		test := ".Intact(" + v.Name()
		if flow.Is[*types.Pointer](t) {
			test = ".IntactAt(" + shadowName + ".Pointer(" + v.Name() + ")"
		}
		intact, tests = append(intact, v), append(tests, shadowName+test+", "+sizeBits(size)+")")
	}
	if reads != nil {
		consider(reads.v)
	}
	assigned := w.assignedIn(loop)
	isWidened := func(v *types.Var) bool {
		return slices.ContainsFunc(assigned[v], func(value ast.Expr) bool { return value == nil || w.wholeOf(value) != v })
	}
	w.inspectRepeated(loop, func(n ast.Node) {
		if base := w.accessedBase(n); base != nil && !w.IsClean(base) {
			if v := w.Var(base); v != nil && v.Pos() < loop.Pos() && w.IsRegister(v) && !isWidened(v) {
				consider(v)
			}
		}
	})
	// The loop's own names for parts of those are as good.
	for n := range ast.Preorder(loop) {
		if name, ok := n.(*ast.Ident); ok && tests != nil {
			if v, ok := w.Info.Defs[name].(*types.Var); ok && slices.Contains(intact, w.wholeOf(w.Definition(v))) {
				intact = append(intact, v)
			}
		}
	}
	return strings.Join(tests, " && "), intact
}

// accessedBase returns the slice, string or pointer that n reaches memory through, or nil.
func (w *walker) accessedBase(n ast.Node) ast.Expr {
	switch n := n.(type) {
	case *ast.IndexExpr, *ast.SelectorExpr, *ast.StarExpr:
		if e := n.(ast.Expr); w.Info.Types[e].IsValue() {
			return w.PlaceOf(e).Base
		}
	case *ast.SliceExpr:
		if !flow.Is[*types.Array](w.TypeOf(n.X)) {
			return w.Behind(n.X).Base
		}
	case *ast.RangeStmt:
		if n.Value != nil && !flow.Is[*types.Array](w.TypeOf(n.X)) {
			return w.Behind(n.X).Base
		}
	}
	return nil
}

// runsLong guesses whether a loop repays the tests in front of it: a counted
// one does, and so does a nest, but a scan for a delimiter seldom does.
func runsLong(loop ast.Stmt) bool {
	if s, ok := loop.(*ast.ForStmt); !ok || s.Cond != nil && (s.Post != nil || isComparison(s.Cond)) {
		return true
	}
	for n := range ast.Preorder(loop.(*ast.ForStmt).Body) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return true
		}
	}
	return false
}

func isComparison(e ast.Expr) bool {
	b, ok := e.(*ast.BinaryExpr)
	return ok && (b.Op == token.LSS || b.Op == token.LEQ || b.Op == token.GTR || b.Op == token.GEQ)
}

// inspectRepeated visits the parts of a loop after which it may go on.
func (w *walker) inspectRepeated(loop ast.Stmt, visit func(ast.Node)) {
	ast.Inspect(loop, func(n ast.Node) bool {
		switch n := n.(type) {
		case nil, *ast.ReturnStmt:
			return false
		case *ast.BlockStmt:
			if w.leavesFunction(n.List) && !hasBranch(n) {
				return false
			}
		}
		visit(n)
		return true
	})
}

func hasBranch(block ast.Node) bool {
	for n := range ast.Preorder(block) {
		if _, ok := n.(*ast.BranchStmt); ok {
			return true
		}
	}
	return false
}

// canVersion reports whether nothing can be freed while the loop runs, and it can be written twice.
func (w *walker) canVersion(loop ast.Stmt, reads *elements) bool {
	for n := range ast.Preorder(loop) {
		switch n := n.(type) {
		case *ast.FuncLit, *ast.DeferStmt, *ast.GoStmt:
			return false
		case *ast.RangeStmt:
			if w.IsLoud(n) {
				return false
			}
		}
	}
	quiet := true
	w.inspectRepeated(loop, func(n ast.Node) {
		inFront := reads != nil && reads.moved && n != loop && n.End() <= loop.(*ast.RangeStmt).X.End()
		quiet = quiet && (inFront || !w.IsLoud(n))
	})
	return quiet
}

// assignedIn returns the values that loop gives to each variable, with nil for one that is not spelled out.
func (w *walker) assignedIn(loop ast.Stmt) map[*types.Var][]ast.Expr {
	assigned := map[*types.Var][]ast.Expr{}
	for n := range ast.Preorder(loop) {
		var targets, values []ast.Expr
		switch n := n.(type) {
		case *ast.AssignStmt:
			if targets = n.Lhs; n.Tok == token.ASSIGN {
				values = n.Rhs
			}
		case *ast.RangeStmt:
			targets = []ast.Expr{n.Key, n.Value}
		}
		if len(values) != len(targets) {
			values = make([]ast.Expr, len(targets))
		}
		for i, target := range targets {
			v := w.Var(target)
			assigned[v] = append(assigned[v], values[i])
		}
	}
	return assigned
}

// wholeOf returns the variable that refers to all that e refers to, or nil.
func (w *walker) wholeOf(e ast.Expr) *types.Var {
	// Slicing beyond the length reaches memory that was not tested.
	if part, ok := ast.Unparen(e).(*ast.SliceExpr); ok && (part.High == nil || !flow.Is[*types.Slice](w.TypeOf(part.X))) {
		return w.wholeOf(part.X)
	}
	if x, isAddress := flow.AddressOf(e); isAddress {
		return w.wholeOf(w.PlaceOf(x).Base)
	}
	return w.Var(e)
}

// isIntact reports whether e is a variable that was found valid before the loop, or a part of one.
func (w *walker) isIntact(e ast.Expr) bool {
	return len(w.memory.intact) > 0 && slices.Contains(w.memory.intact, w.wholeOf(e))
}
