package rewrite

import (
	"go/ast"
	"go/types"

	"github.com/goasan/goasan/rewrite/flow"
)

func (w *walker) selector(e *ast.SelectorExpr, u use) {
	s := w.Info.Selections[e]
	if s == nil || s.Kind() == types.MethodExpr {
		return
	}
	hops := flow.Path(s)
	whole := w.visit(e, func() {
		x := w.visit(e.X, func() { w.selectedFrom(e.X, s, hops) })
		w.provokeBeforeUse(&x)
		if s.Kind() == types.MethodVal {
			w.receiver(e, &x, s, hops)
		} else if w.embeddedPointers(e, &x, hops[:len(hops)-1]); u != addressed && w.isHeaderData(e) {
			// The compiler treats this field as a pointer only when it sees it selected.
			w.access(&access{operand: x, isPointer: flow.Is[*types.Pointer](w.TypeOf(e.X)), shown: e, t: s.Type(), place: w.PlaceOf(e), use: u})
			u = addressed
		}
	})
	if s.Kind() == types.FieldVal && u != addressed {
		w.access(&access{operand: whole, shown: e, t: s.Type(), place: w.PlaceOf(e), use: u})
	}
}

func (w *walker) selectedFrom(x ast.Expr, s *types.Selection, hops []flow.Hop) {
	switch {
	case flow.Is[*types.Pointer](w.TypeOf(x)), s.Kind() == types.MethodVal && len(hops) == 0 && !flow.HasPointerReceiver(s):
		w.load(x)
	default:
		w.address(x)
	}
}

func (w *walker) isHeaderData(e *ast.SelectorExpr) bool {
	field := w.Field(e)
	return field.Name() == "Data" && field.Pkg().Path() == "reflect" && len(w.Info.Selections[e].Index()) == 1
}

// embeddedPointers checks the loads of the embedded pointers among hops. It
// returns the path that must still be added to x to reach the last hop, or false
// if that has a name that this package cannot write.
func (w *walker) embeddedPointers(e *ast.SelectorExpr, x *operand, hops []flow.Hop) (path string, ok bool) {
	full := ""
	for i, hop := range hops {
		if !hop.Field.Exported() && hop.Field.Pkg() != w.Types {
			w.noteUnnameable(e, hops, i)
			return "", false
		}
		path, full = path+"."+hop.Field.Name(), full+"."+hop.Field.Name()
		if t := flow.Core(hop.Field.Type()); flow.Is[*types.Pointer](t) || flow.Is[*types.Interface](t) {
			a := &access{operand: *x, path: path, fullPath: full, shown: e, t: hop.Field.Type(), place: w.PlaceAlong(e.X, hops[:i+1])}
			if w.access(a); a.wrapped && a.inPlace {
				*x, path = a.operand, ""
			}
		}
	}
	return path, true
}

func (w *walker) noteUnnameable(e *ast.SelectorExpr, hops []flow.Hop, from int) {
	for i := from; i < len(hops); i++ {
		if flow.Is[*types.Pointer](flow.Core(hops[i].Field.Type())) && !w.IsCleanPlace(w.PlaceAlong(e.X, hops[:i+1])) {
			w.note(e.X, false, Unchecked, "it loads an unexported embedded pointer of another package")
		}
	}
}

// receiver checks the copy that a method with a value receiver is given, and the
// variable that a method of sync or sync/atomic works on.
func (w *walker) receiver(e *ast.SelectorExpr, x *operand, s *types.Selection, hops []flow.Hop) {
	path, nameable := w.embeddedPointers(e, x, hops)
	method := s.Obj().(*types.Func)
	synchronizes := flow.HasPointerReceiver(s) && method.Pkg() != nil && (method.Pkg().Path() == "sync" || method.Pkg().Path() == "sync/atomic")
	if !nameable || flow.HasPointerReceiver(s) && !synchronizes {
		return
	}
	a := &access{operand: *x, path: path, shown: e.X, t: w.Info.TypeOf(e.X), place: w.PlaceAlong(e.X, hops)}
	for _, hop := range hops {
		a.t, a.fullPath = hop.Field.Type(), a.fullPath+"."+hop.Field.Name()
	}
	if synchronizes && method.Name() != "Load" {
		a.use = stored
	}
	switch t := flow.Core(a.t); {
	case flow.Is[*types.Pointer](t) && !flow.Is[*types.TypeParam](types.Unalias(a.t)):
		a.isPointer, a.t = true, flow.Elem(t)
		if len(hops) > 0 {
			a.place = flow.Place{Embedded: hops[len(hops)-1].Field, Container: a.t, Fixed: true}
		}
	case len(hops) == 0 && !synchronizes, t == nil, flow.Is[*types.Interface](t), flow.Is[*types.Pointer](t):
		return // loaded already
	}
	w.access(a)
}
