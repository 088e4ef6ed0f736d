package rewrite

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/goasan/goasan/rewrite/flow"
)

// A span is a run of elements of a slice or string that one operation touches.

// isSpan reports whether every type that e may have is a slice or a string.
func (w *walker) isSpan(e ast.Expr) bool {
	terms := flow.Terms(w.Info.TypeOf(e))
	return len(terms) > 0 && !slices.ContainsFunc(terms, func(t types.Type) bool { return !flow.Is[*types.Slice](t) && !flow.IsString(t) })
}

// spanSite returns the site for elements of o, or "" if they need no check.
func (w *walker) spanSite(o *operand, write bool) string {
	if !w.isSpan(o.Expr) || !w.needsCheck(o.Expr, o.Expr, write) {
		return ""
	}
	size := int64(-2)
	for _, t := range flow.Terms(w.Info.TypeOf(o.Expr)) {
		n, known := w.SizeOf(flow.Elem(t))
		if !known || size != -2 && size != n {
			n = unknownSize
		}
		size = n
	}
	switch {
	case size == 0:
		return ""
	case size != unknownSize:
		return w.site(o.Expr, size, write)
	case w.TypeOf(o.Expr) != nil && w.pureOrHoisted(o.Expr):
		return shadowName + ".SizeOfElem(" + w.plain(o.Expr) + ")|" + w.site(o.Expr, size, write)
	}
	return w.site(o.Expr, 1, write) // at least one byte for each element
}

// pureOrHoisted reports whether e can be repeated, and if not asks for a second visit in which it can.
func (w *walker) pureOrHoisted(e ast.Expr) bool {
	if w.isPure(e) {
		return true
	}
	w.hoistSoFar()
	return false
}

// span checks the elements of o that function selects, given count if it takes one.
func (w *walker) span(o *operand, write bool, function, count string) {
	site := w.spanSite(o, write)
	if site == "" {
		return
	}
	switch b := w.viewBounds(o.Expr); {
	case b == "":
	case function == "Whole":
		w.pass(o, guardName+".FirstIn", "1<<62", b, site)
	case function == "First":
		w.pass(o, guardName+".FirstIn", count, b, site)
	case function == "Room":
		w.pass(o, guardName+".SpareIn", count, b, site)
	}
	switch {
	case w.isIntact(o.Expr) && function != "Room":
	case count == "":
		w.pass(o, shadowName+"."+function, site)
	default:
		w.pass(o, shadowName+"."+function, count, site)
	}
}

func (w *walker) whole(o *operand, write bool) { w.span(o, write, "Whole", "") }

func (w *walker) head(o *operand, write bool) {
	if w.spanSite(o, write) != "" && !w.isIntact(o.Expr) {
		w.pass(o, shadowName+".Head", w.site(o.Expr, 1, write))
	}
}

// spanLike is span with the length of other as the count. If that cannot be had, it checks one byte.
func (w *walker) spanLike(o *operand, write bool, function string, other ast.Expr) {
	if w.spanSite(o, write) == "" {
		return
	}
	if length := w.lengthOf(other); length != "" {
		w.span(o, write, function, length)
	} else if function == "Room" {
		w.span(o, write, function, "1")
	} else {
		w.head(o, write)
	}
}

// lengthOf returns an expression for len(e) that has no effect, or "".
func (w *walker) lengthOf(e ast.Expr) string {
	e = ast.Unparen(e)
	if value := w.Info.Types[e].Value; value != nil {
		return itoa(len(constant.StringVal(value)))
	}
	if w.IsConstant(e) {
		return "0"
	}
	if _, isTemp := w.eval.temps[e]; !isTemp {
		// The compiler makes no copy for these in the places where a length is wanted.
		if operand, ok := w.Conversion(e); ok && w.isByteSpan(e) && w.isByteSpan(operand) {
			return w.lengthOf(operand)
		}
		if w.Builtin(e) == "make" {
			if length := e.(*ast.CallExpr).Args[1]; w.isPure(length) {
				return w.asInt(length)
			}
			return ""
		}
	}
	if !w.pureOrHoisted(e) {
		return ""
	}
	return shadowName + ".Len(" + w.plain(e) + ")"
}

func (w *walker) isByteSpan(e ast.Expr) bool {
	return flow.IsString(w.TypeOf(e)) || isBytes(w.TypeOf(e))
}

// readString checks o if it is a string that is about to be read in full.
func (w *walker) readString(o *operand) {
	if flow.IsString(w.TypeOf(o.Expr)) {
		w.whole(o, false)
	}
}

func (w *walker) concatenated(e ast.Expr) {
	o := w.operand(e)
	// The compiler joins a chain in one step, whose operands have their own checks.
	if _, isChain := ast.Unparen(e).(*ast.BinaryExpr); !isChain {
		w.whole(&o, false)
	}
}

// appendToString handles target += value. The target cannot be wrapped, so its check goes with the value.
func (w *walker) appendToString(target, value ast.Expr) {
	o := w.visit(target, func() { w.store(target, false) })
	w.concatenated(value)
	if site := w.spanSite(&o, false); site != "" && w.isPure(target) {
		w.surround(value, shadowName+".Suffix("+w.plain(target)+", ", ", "+site+")")
	}
}

func (w *walker) compared(x, y *operand, forEquality bool) {
	function := "First"
	if forEquality {
		function = "Exactly"
	}
	if w.lengthIsZero(x.Expr) || w.lengthIsZero(y.Expr) {
		return
	}
	w.spanLike(x, false, function, y.Expr)
	w.spanLike(y, false, function, x.Expr)
}

func (w *walker) lengthIsZero(e ast.Expr) bool { return w.IsConstant(e) && w.lengthOf(e) == "0" }

// switchTag checks a string that is no longer than the longest case, since only then is it compared.
func (w *walker) switchTag(s *ast.SwitchStmt) {
	if s.Tag == nil {
		return
	}
	tag := w.operand(s.Tag)
	if !flow.IsString(w.TypeOf(s.Tag)) {
		return
	}
	longest := 0
	for _, clause := range s.Body.List {
		for _, value := range clause.(*ast.CaseClause).List {
			if c := w.Info.Types[value].Value; c != nil {
				longest = max(longest, len(constant.StringVal(c)))
			} else {
				longest = 1 << 16
			}
		}
	}
	w.span(&tag, false, "AtMost", itoa(longest))
}

func (w *walker) caseValue(tag, value ast.Expr) {
	o := w.operand(value)
	if tag != nil && flow.IsString(w.TypeOf(tag)) && flow.IsString(w.TypeOf(value)) {
		w.head(&o, false)
	}
}

func (w *walker) stringIndex(e *ast.IndexExpr) {
	o := w.visit(e, func() {
		w.load(e.X)
		w.load(e.Index)
	})
	if !w.needsCheck(e.X, e, false) || w.isIntact(e.X) {
		return
	}
	site := w.site(e, 1, false)
	if w.isPure(e) && !w.NoProofs && w.eval.late[e] == nil {
		key := w.plain(e)
		if w.justChecked(key, e, e, false) {
			return
		}
		w.memory.add(key, e, !w.everyOperand(e.X, w.inRegisters) || !w.everyOperand(e.Index, w.inRegisters))
	}
	if w.isPure(e.Index) {
		x := operand{e.X, o.wrapped, o.calls}
		w.pass(&x, shadowName+".Char", w.asInt(e.Index), site)
		return
	}
	w.emit(&o, check{before: shadowName + ".Byte("})
	w.edits = append(w.edits, w.replacement(e.Lbrack, e.Lbrack+1, ", "), w.replacement(e.Rbrack, e.Rbrack+1, w.closing(e, site)))
}

// closing ends the arguments that replace e's brackets, where there may be a trailing comma already.
func (w *walker) closing(e *ast.IndexExpr, site string) string {
	if between := oneLine(string(w.source[w.file.Offset(e.Index.End()):w.file.Offset(e.Rbrack)])); between == "," {
		return site + ")"
	}
	return ", " + site + ")"
}

// indexWithoutCoreType handles a type parameter that allows several kinds of container.
func (w *walker) indexWithoutCoreType(e *ast.IndexExpr, u use) {
	w.address(e.X)
	w.load(e.Index)
	if u == addressed {
		return
	}
	size, known := w.SizeOf(w.Info.TypeOf(e))
	switch {
	case w.isSpan(e.X) && known && w.pureOrHoisted(e.Index):
		if w.needsCheck(e.X, e, u != loaded) {
			x := operand{e.X, w.Var(e.X) == nil, w.eval.calls}
			w.pass(&x, shadowName+".Elem", w.asInt(e.Index), w.site(e, size, u != loaded))
		}
	case w.Info.Types[e].Addressable() && !slices.ContainsFunc(flow.Terms(w.Info.TypeOf(e.X)), flow.IsString):
		o := operand{e, true, w.eval.calls}
		w.note(e, u != loaded, Checked, "")
		w.emit(&o, check{before: "(*" + shadowName + ".AtSized(&", after: ", " + w.site(e, unknownSize, u != loaded) + "))"})
	default:
		w.note(e, u != loaded, Unchecked, "its type parameter allows several kinds of container")
	}
}
