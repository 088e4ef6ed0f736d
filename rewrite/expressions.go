package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/goasan/goasan/rewrite/flow"
)

// use is what is done with the memory that an expression names.
type use int

const (
	loaded use = iota
	stored
	// storedLate is a store after others in one assignment, whose check must not panic.
	storedLate
	addressed
)

func (w *walker) load(e ast.Expr)    { w.expression(e, loaded) }
func (w *walker) address(e ast.Expr) { w.expression(e, addressed) }

func (w *walker) store(e ast.Expr, late bool) {
	if late {
		w.expression(e, storedLate)
	} else {
		w.expression(e, stored)
	}
}

func (w *walker) loadAll(list []ast.Expr) {
	for _, e := range list {
		w.load(e)
	}
}

func (w *walker) expression(e ast.Expr, u use) {
	if _, isName := e.(*ast.Ident); isName || e == nil || w.substitute(e) {
		return
	}
	// A constant is not evaluated, and a check would stop it being one.
	if tv := w.Info.Types[e]; tv.Value != nil || tv.IsType() {
		return
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		w.expression(e.X, u)
	case *ast.FuncLit:
		w.literal(e)
	case *ast.CompositeLit:
		w.compositeLiteral(e)
	case *ast.StarExpr:
		w.dereference(e, u)
	case *ast.SelectorExpr:
		w.selector(e, u)
	case *ast.IndexExpr:
		w.index(e, u)
	case *ast.SliceExpr:
		w.slice(e)
	case *ast.CallExpr:
		w.call(e)
	case *ast.BinaryExpr:
		w.binary(e)
	case *ast.UnaryExpr:
		w.unary(e)
	case *ast.TypeAssertExpr:
		w.assertion(e)
	}
}

// container visits what is indexed, sliced or selected from: an array or struct is not loaded.
func (w *walker) container(x ast.Expr) {
	if t := w.TypeOf(x); flow.Is[*types.Array](t) || flow.Is[*types.Struct](t) {
		w.address(x)
	} else {
		w.load(x)
	}
}

func (w *walker) dereference(e *ast.StarExpr, u use) {
	whole := w.visit(e, func() {
		pointer := w.operand(e.X)
		w.provokeBeforeUse(&pointer)
		if u != addressed {
			w.access(&access{operand: pointer, isPointer: true, shown: e, t: w.Info.TypeOf(e), place: w.PlaceOf(e), use: u})
		}
	})
	if u == loaded {
		w.afterHeaderCast(&whole, e)
	}
}

func (w *walker) index(e *ast.IndexExpr, u use) {
	t := w.TypeOf(e.X)
	switch {
	case flow.Is[*types.Signature](t): // an instantiation
	case flow.Is[*types.Map](t):
		w.load(e.X)
		key := w.operand(e.Index)
		w.readString(&key)
	case t == nil:
		w.indexWithoutCoreType(e, u)
	case flow.IsString(t):
		w.stringIndex(e)
	default:
		o := w.visit(e, func() {
			w.container(e.X)
			w.load(e.Index)
		})
		if u != addressed {
			w.access(&access{operand: o, shown: e, t: w.Info.TypeOf(e), place: w.PlaceOf(e), use: u})
		}
	}
}

func (w *walker) slice(e *ast.SliceExpr) {
	o := w.visit(e, func() {
		w.operation(e, func() effect {
			w.container(e.X)
			w.loadAll([]ast.Expr{e.Low, e.High, e.Max})
			return computes
		})
	})
	if _, isCast := w.Conversion(ast.Unparen(e.X)); isCast && flow.Is[*types.Pointer](w.TypeOf(e.X)) {
		w.provokeAfterView(&o)
	}
}

func (w *walker) unary(e *ast.UnaryExpr) {
	switch e.Op {
	case token.AND:
		w.address(e.X)
	case token.ARROW:
		w.operation(e, func() effect {
			w.load(e.X)
			return anything
		})
	default:
		w.load(e.X)
	}
}

func (w *walker) assertion(e *ast.TypeAssertExpr) {
	switch t := w.TypeOf(e.Type); {
	case flow.IsAddress(t), flow.Is[*types.Map](t), flow.Is[*types.Chan](t), flow.Is[*types.Signature](t):
		w.load(e.X)
	default:
		w.operation(e, func() effect {
			w.load(e.X)
			return computes
		})
	}
}

func (w *walker) binary(e *ast.BinaryExpr) {
	switch {
	case e.Op == token.LAND || e.Op == token.LOR:
		w.operation(e, func() effect {
			pending, calls := len(w.eval.pending), w.eval.calls
			w.load(e.X)
			w.eval.pending = w.eval.pending[:pending]
			if w.conditionally(func() { w.load(e.Y) }); w.eval.calls > calls {
				return writes
			}
			return computes
		})
	case !flow.IsString(w.TypeOf(e.X)) || !flow.IsString(w.TypeOf(e.Y)):
		w.load(e.X)
		w.load(e.Y)
	case e.Op == token.ADD:
		w.concatenated(e.X)
		w.concatenated(e.Y)
	default:
		x, y := w.operand(e.X), w.operand(e.Y)
		w.compared(&x, &y, e.Op == token.EQL || e.Op == token.NEQ)
	}
}

func (w *walker) compositeLiteral(e *ast.CompositeLit) {
	if !flow.Is[*types.Map](w.TypeOf(e)) {
		for _, element := range e.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				element = pair.Value
			}
			w.load(element)
		}
		return
	}
	// A map is filled one entry at a time.
	entries := func() (does effect) {
		for _, element := range e.Elts {
			pair := element.(*ast.KeyValueExpr)
			does = max(does, w.conditionally(func() {
				key := w.operand(pair.Key)
				w.readString(&key)
				w.load(pair.Value)
			}))
		}
		return does
	}
	if e.Type == nil { // with its type elided it cannot stand on its own
		entries()
	} else {
		w.operation(e, entries)
	}
}
