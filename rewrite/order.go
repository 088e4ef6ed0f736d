package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/goasan/goasan/rewrite/flow"
)

// The compiler evaluates an expression in two rounds: first its operations
// (calls, receives, && and ||, and some built-ins) in order, then the loads and
// arithmetic that remain. In s[i] = f(), s is read, and may panic, after f has
// run. A check is a call, so written in place it would overtake f.
//
// So each statement is visited once to see whether a check comes before a later
// call. If so it is visited again, with its operations up to that call moved in
// front of it, or, where nothing can go in front, with the check attached to the call.

// evaluation is the state of one statement's expressions.
type evaluation struct {
	// hasPrelude is set if statements can be put before this one, which starts on line.
	hasPrelude bool
	line       int
	prelude    []step

	conditional bool // the current operand is not always evaluated
	called      bool // a call in this statement has been evaluated already

	operations []ast.Expr // the unconditional ones so far
	calls      int
	lastCall   ast.Expr
	pending    []ast.Expr // checks whose access no operation has consumed yet
	wraps      int        // how many checks have been written in place

	hoistCount int
	late       map[ast.Expr]ast.Expr // a check, and the call that it must follow
	after      map[ast.Expr][]string
	temps      map[ast.Expr]string
	computed   map[ast.Expr]bool // the operations without an effect, in the second visit
	movesLines bool
}

// evaluate visits the expressions of a statement that starts at pos, and returns
// what must be put in front of it.
func (w *walker) evaluate(pos token.Pos, visit func()) (prelude string, declares bool) {
	e := w.visitInOrder(pos.IsValid(), pos, visit)
	if len(e.prelude) == 0 {
		return "", false
	}
	if e.movesLines {
		return w.sequence(e.prelude, "/*line :"+itoa(e.line)+":1*/") + w.lineDirective(pos), len(e.temps) > 0
	}
	return w.sequence(e.prelude, ""), len(e.temps) > 0
}

// evaluateInPlace is evaluate where no statement can go in front.
func (w *walker) evaluateInPlace(visit func()) { w.evaluate(token.NoPos, visit) }

func (w *walker) visitInOrder(hasPrelude bool, pos token.Pos, visit func()) *evaluation {
	mark, known := len(w.edits), w.memory
	first := &evaluation{hasPrelude: hasPrelude, line: w.line(pos)}
	w.eval = first
	visit()
	hoisted := first.operations[:first.hoistCount]
	if len(hoisted) == 0 && first.late == nil {
		return first
	}
	w.edits, w.memory = w.edits[:mark], known
	if !slices.ContainsFunc(hoisted, w.resistsHoisting) {
		w.eval = &evaluation{hasPrelude: hasPrelude, line: first.line, late: first.late, temps: map[ast.Expr]string{}, computed: map[ast.Expr]bool{}}
		w.eval.movesLines = slices.ContainsFunc(hoisted, func(op ast.Expr) bool {
			return w.line(op.Pos()) != first.line || w.line(op.End()) != first.line
		})
		for _, op := range hoisted {
			w.hoist(op)
		}
		visit()
		return w.eval
	}
	return w.visitInOrder(false, pos, visit)
}

// resistsHoisting reports an untyped && or || that its context gives a named type.
func (w *walker) resistsHoisting(op ast.Expr) bool {
	_, isLogical := op.(*ast.BinaryExpr)
	return isLogical && !flow.Is[*types.Basic](types.Unalias(w.Info.TypeOf(op)))
}

func (w *walker) hoist(op ast.Expr) {
	e, mark := w.eval, len(w.edits)
	w.load(op)
	names := []string{w.fresh("")}
	if results, ok := w.Info.TypeOf(op).(*types.Tuple); ok {
		for range results.Len() - 1 {
			names = append(names, w.fresh(""))
		}
	}
	at := w.lineDirectiveIf(e.movesLines, op.Pos())
	e.prelude = append(e.prelude, step{statement: at + strings.Join(names, ", ") + " := " + at + w.take(mark, op)})
	e.temps[op] = strings.Join(names, ", ")
	if _, isCall := op.(*ast.CallExpr); !isCall && len(names) == 2 {
		e.temps[op] += " == (0 == 0)" // the ok of a receive or an assertion is untyped
	}
	e.called, e.pending = false, nil
}

// substitute writes the temporary that stands for e, if there is one.
func (w *walker) substitute(e ast.Expr) bool {
	name, ok := w.eval.temps[e]
	if ok && w.eval.movesLines {
		name += w.lineDirective(e.End())
	}
	if ok {
		w.replace(e, name)
	}
	return ok
}

// effect is what an operation may do besides giving its value.
type effect int

const (
	computes effect = iota
	writes          // runs code that cannot free anything
	anything
)

// operation visits op, which the compiler evaluates in the first round.
func (w *walker) operation(op ast.Expr, visit func() effect) {
	e := w.eval
	pending := len(e.pending)
	does := visit()
	e.pending = e.pending[:pending]
	if !e.conditional {
		e.operations = append(e.operations, op)
	}
	if does == computes {
		if e.computed != nil {
			e.computed[op] = true
		}
		return
	}
	e.calls, e.lastCall, e.called = e.calls+1, op, true
	for _, check := range e.pending {
		w.mustFollowLastCall(check)
	}
	if w.memory.stored(); does == anything {
		w.memory = memory{}
	}
	for _, check := range e.after[op] {
		w.surround(op, shadowName+".After(", ", "+check+")")
	}
}

func (w *walker) mustFollowLastCall(check ast.Expr) {
	if e := w.eval; !w.hoistSoFar() {
		if e.late == nil {
			e.late = map[ast.Expr]ast.Expr{}
		}
		e.late[check] = e.lastCall
	}
}

// hoistSoFar asks for the operations seen so far to be moved in front of the statement.
func (w *walker) hoistSoFar() bool {
	e := w.eval
	if e.hasPrelude && !e.conditional {
		e.hoistCount = len(e.operations)
	}
	return e.hasPrelude && !e.conditional
}

// conditionally visits an operand that may be skipped, and returns its effect.
func (w *walker) conditionally(visit func()) effect {
	e, known := w.eval, w.memory
	conditional, pending, calls := e.conditional, e.pending, e.calls
	e.conditional, e.pending = true, nil
	visit()
	e.conditional, e.pending = conditional, pending
	known.meet(w.memory)
	if w.memory = known; e.calls > calls {
		return writes
	}
	return computes
}

// operand is an expression that has just been visited.
type operand struct {
	ast.Expr
	wrapped bool // a check was written inside it
	calls   int
}

func (w *walker) visit(e ast.Expr, visit func()) operand {
	wraps := w.eval.wraps
	visit()
	return operand{e, w.eval.wraps > wraps, w.eval.calls}
}

func (w *walker) operand(e ast.Expr) operand { return w.visit(e, func() { w.load(e) }) }

// check is one check in its two forms.
type check struct {
	// statements returns the form that stands alone, given the operand's text. It may be nil.
	statements func(operand string) []step
	// prefersStatement is set if that form is the faster one.
	prefersStatement bool
	before, after    string
}

// emit writes a check of o.
func (w *walker) emit(o *operand, c check) {
	e := w.eval
	if e.calls > o.calls {
		w.mustFollowLastCall(o.Expr)
	}
	e.pending = append(e.pending, o.Expr)
	if c.statements != nil && w.isPure(o.Expr) {
		if call := e.late[o.Expr]; call != nil && e.temps != nil && w.canCarryChecks(call) && !w.isComputedEarly(o.Expr) {
			w.attach(call, c.statements(w.plain(o.Expr)), e.calls > o.calls && call == e.lastCall)
			return
		}
		if e.hasPrelude && !e.conditional && !e.called && !o.wrapped && (c.prefersStatement || w.fn.small) && w.line(o.Pos()) == e.line && w.line(o.End()) == e.line {
			e.prelude = append(e.prelude, c.statements(w.plain(o.Expr))...)
			return
		}
	}
	w.surround(o.Expr, c.before, c.after)
	e.wraps++
	o.wrapped = true
}

// isComputedEarly reports whether the pure e reads memory in the first round, and no index in the second.
// Repeated after a call it could give another address, while in place it gives the same.
func (w *walker) isComputedEarly(e ast.Expr) bool {
	early, late := false, false
	ast.Inspect(e, func(n ast.Node) bool {
		part, _ := n.(ast.Expr)
		if element, ok := part.(*ast.IndexExpr); ok && !w.eval.computed[element.Index] {
			late = late || !w.everyOperand(element.Index, w.inRegisters)
		}
		early = early || w.eval.computed[part] && !w.everyOperand(part, w.inRegisters)
		return !w.eval.computed[part]
	})
	return early && !late
}

func (w *walker) canCarryChecks(call ast.Expr) bool {
	return !flow.Is[*types.Tuple](w.Info.TypeOf(call)) && !w.resistsHoisting(call)
}

func (w *walker) attach(call ast.Expr, checks []step, alreadyVisited bool) {
	if w.eval.after == nil {
		w.eval.after = map[ast.Expr][]string{}
	}
	for _, s := range checks {
		if alreadyVisited {
			w.surround(call, shadowName+".After(", ", "+s.check+")")
		} else {
			w.eval.after[call] = append(w.eval.after[call], s.check)
		}
	}
}

// wrap passes o through a function that has no statement form.
func (w *walker) wrap(o *operand, function string, arguments ...string) {
	w.emit(o, check{before: function + "(", after: tail(arguments)})
}

// pass is wrap for a check that returns its operand unchanged, and so can also stand alone.
func (w *walker) pass(o *operand, function string, arguments ...string) {
	w.emit(o, check{
		statements: func(operand string) []step {
			return []step{{check: shadowName + ".Discard(" + function + "(" + operand + tail(arguments) + ")"}}
		},
		prefersStatement: w.Var(o.Expr) != nil || w.Field(o.Expr) != nil,
		before:           function + "(", after: tail(arguments),
	})
}

func tail(arguments []string) string {
	if len(arguments) == 0 {
		return ")"
	}
	return ", " + strings.Join(arguments, ", ") + ")"
}
