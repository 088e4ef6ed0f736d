package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/goasan/goasan/rewrite/flow"
)

// elements describes the reads that a range statement makes without spelling them out.
type elements struct {
	subject string     // a name for what is ranged over
	v       *types.Var // the same, as a variable
	index   string
	// declared is set if the loop needs its own index, declared in front of it.
	declared bool
	counted  bool // the index is kept by the body, since the key is not a plain int
	moved    bool // the range expression was evaluated in front of the loop
}

// loop rewrites a for statement, whose label may be nil.
func (w *walker) loop(s ast.Stmt, label *ast.LabeledStmt) {
	w.memory.checked = nil
	var reads *elements
	prelude := ""
	if r, ok := s.(*ast.RangeStmt); ok && w.readsElements(r) {
		reads, prelude = w.prepareElements(r)
	}
	tests, intact := w.intactTests(s, reads)
	if prelude == "" && tests == "" {
		w.loopParts(s, reads)
		if label != nil {
			w.keepLabel(label)
		}
		return
	}
	if label != nil {
		w.detachLabel(label)
	}
	if tests == "" {
		prelude += w.lineDirectiveIf(strings.Contains(prelude, "\n"), s.Pos()) + w.relabel(label)
		w.loopParts(s, reads)
		w.surround(s, "{ "+prelude, " }")
		return
	}
	// The first copy runs when all that the loop indexes is valid, and has no checks for it.
	outer := w.memory.intact
	version := func(intact []*types.Var, depth int) string {
		mark := len(w.edits)
		w.renameInnerLabels(s)
		declaration := w.relabel(label)
		w.memory.intact, w.fn.versionDepth = intact, w.fn.versionDepth+depth
		w.loopParts(s, reads)
		w.fn.versionDepth -= depth
		return declaration + w.lineDirective(s.Pos()) + w.take(mark, s)
	}
	fast, exact := version(slices.Concat(outer, intact), 1), version(outer, deepestVersioning)
	w.replace(s, "{ "+prelude+"if "+tests+" { "+fast+" } else { "+exact+" } }")
}

func (w *walker) lineDirectiveIf(needed bool, pos token.Pos) string {
	if !needed {
		return ""
	}
	return w.lineDirective(pos)
}

func (w *walker) loopParts(s ast.Stmt, reads *elements) {
	intact := w.memory.intact
	restart := func() { w.memory = memory{intact: intact} }
	switch s := s.(type) {
	case *ast.ForStmt:
		w.simple(s.Init, token.NoPos)
		restart()
		w.simple(s.Post, token.NoPos)
		restart()
		w.evaluateInPlace(func() { w.load(s.Cond) })
		w.statements(s.Body.List)
	case *ast.RangeStmt:
		if reads == nil {
			w.evaluateInPlace(func() { w.rangeExpression(s) })
		}
		for _, target := range []ast.Expr{s.Key, s.Value} {
			if restart(); target != nil && s.Tok == token.ASSIGN {
				w.evaluateInPlace(func() { w.store(target, false) })
			}
		}
		if restart(); reads != nil {
			w.evaluateInPlace(func() { w.checkElements(s, reads) })
		}
		w.statements(s.Body.List)
	}
	restart()
}

func (w *walker) rangeExpression(s *ast.RangeStmt) {
	t := w.TypeOf(s.X)
	overArray := flow.Is[*types.Array](t) || flow.Is[*types.Pointer](t)
	switch {
	case !overArray || s.Value != nil && !flow.IsBlank(s.Value):
		w.load(s.X)
	case w.isPure(s.X):
		// Only the length is used, so the expression is not evaluated; a check would change that.
	case flow.Is[*types.Array](t):
		w.address(s.X)
	default:
		w.load(s.X)
	}
}

func (w *walker) readsElements(s *ast.RangeStmt) bool {
	t := w.TypeOf(s.X)
	hasValue := s.Value != nil && !flow.IsBlank(s.Value)
	if !flow.IsString(t) && (!hasValue || !flow.Is[*types.Slice](t) && !flow.Is[*types.Pointer](t)) || !w.needsCheck(s.X, s.X, false) {
		return false
	}
	if flow.IsString(t) && !w.hasPlainKey(s) {
		w.note(s.X, false, Unchecked, "the loop's key is not a variable of type int")
		return false
	}
	return true
}

func (w *walker) hasPlainKey(s *ast.RangeStmt) bool {
	_, named := s.Key.(*ast.Ident)
	return s.Key == nil || flow.IsBlank(s.Key) || named && flow.IsBasic(w.TypeOf(s.Key), types.Int)
}

func (w *walker) prepareElements(s *ast.RangeStmt) (reads *elements, prelude string) {
	reads = &elements{v: w.Var(s.X)}
	name, isName := s.X.(*ast.Ident)
	shadows := func(e ast.Expr) bool { return e != nil && w.text(e) == name.Name }
	if isName && reads.v != nil && w.IsRegister(reads.v) && w.assignedIn(s)[reads.v] == nil && !shadows(s.Key) && !shadows(s.Value) {
		reads.subject = name.Name
	} else {
		mark := len(w.edits)
		prelude, _ = w.evaluate(s.Pos(), func() { w.load(s.X) })
		reads.subject, reads.moved = w.fresh("Range"), true
		reads.v = types.NewVar(token.NoPos, w.Types, reads.subject, w.Info.TypeOf(s.X))
		prelude += reads.subject + " := " + w.lineDirectiveIf(w.line(s.X.Pos()) != w.line(s.Pos()), s.X.Pos()) + w.take(mark, s.X) + "; "
	}
	if !w.hasPlainKey(s) {
		reads.index, reads.counted = w.fresh("Index"), true
		return reads, prelude + reads.index + " := -1; "
	}
	if s.Key != nil && !flow.IsBlank(s.Key) {
		w.evaluateInPlace(func() { reads.index = w.plain(s.Key) })
		return reads, prelude
	}
	reads.index, reads.declared = w.fresh("Index"), true
	if s.Tok == token.ASSIGN {
		prelude += "var " + reads.index + " " + shadowName + ".Int; _ = " + reads.index + "; "
	}
	return reads, prelude
}

func (w *walker) checkElements(s *ast.RangeStmt, reads *elements) {
	if reads.moved {
		w.replace(s.X, reads.subject+w.lineDirectiveIf(w.line(s.X.End()) != w.line(s.Pos()), s.X.End()))
	}
	if reads.counted {
		w.append(s.Body.Lbrace+1, " "+reads.index+"++;")
	}
	t := w.TypeOf(s.X)
	intact := slices.Contains(w.memory.intact, reads.v)
	var checks []step
	if flow.IsString(t) && !intact {
		checks = []step{{check: shadowName + ".Discard(" + shadowName + ".Rune(" + reads.subject + ", " + reads.index + ", " + w.site(s.X, 1, false) + "))"}}
	} else if !flow.IsString(t) {
		if flow.Is[*types.Pointer](t) {
			t = flow.Core(flow.Elem(t))
		}
		place := w.Behind(s.X)
		place.Fixed = false
		a := &access{shown: s.X, t: flow.Elem(t), place: place, evaluatedEarlier: true, intact: intact}
		if w.plan(a) {
			checks = w.accessStatements(a, "&"+reads.subject+"["+reads.index+"]")
		}
	}
	if len(checks) == 0 {
		return
	}
	if s.Key == nil {
		w.prepend(s.Range, reads.index+" := ")
	} else if reads.declared {
		w.replace(s.Key, reads.index)
	}
	w.append(s.Body.Lbrace+1, " "+w.sequence(checks, ""))
}
