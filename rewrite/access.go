package rewrite

import (
	"go/ast"
	"go/types"
	"strconv"

	"github.com/goasan/goasan/internal/rt/site"
	"github.com/goasan/goasan/rewrite/flow"
)

// access is a load or store of one value.
type access struct {
	operand
	// path selects embedded fields of the operand as it now stands, and fullPath
	// of the operand as it was written.
	path, fullPath string
	// isPointer is set if the operand points to the memory instead of naming it.
	isPointer bool
	shown     ast.Expr // what a report underlines
	t         types.Type
	place     flow.Place
	use       use
	// evaluatedEarlier is set if the operand's variables may have changed since.
	evaluatedEarlier bool
	intact           bool

	// What plan decides.
	size        int64 // or unknownSize
	bounds      bounds
	needsShadow bool
	aligned     bool // the alignment is checked too
	inPlace     bool
}

const unknownSize = -1

func (a *access) writes() bool { return a.use != loaded }

func itoa[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func sizeBits(size int64) string {
	const largest = 1 << 39
	return itoa(min(size, largest)) + "<<" + itoa(site.SizeShift)
}

// site returns the constant that describes an access to the runtime.
func (w *walker) site(shown ast.Expr, size int64, write bool) string {
	w.fn.checks++
	w.mostChecks = max(w.mostChecks, w.fn.checks)
	start, end := w.fset.Position(shown.Pos()), w.fset.Position(shown.End())
	width := end.Column - start.Column
	if end.Line != start.Line || width <= 0 {
		width = 1<<site.WidthBits - 1
	}
	text := itoa(int(site.At(start.Column, width)))
	if write {
		text = shadowName + ".Write|" + text
	}
	if size == unknownSize {
		return text
	}
	return sizeBits(size) + "|" + text
}

// needsCheck reports whether the memory that base refers to may be invalid.
func (w *walker) needsCheck(base, shown ast.Expr, write bool) bool {
	switch {
	case w.IsConstant(base):
	case w.IsClean(base):
		w.note(shown, write, Safe, cleanReason)
	case w.isIgnored(shown):
		w.note(shown, write, Ignored, "")
	default:
		w.note(shown, write, Checked, "")
		return true
	}
	return false
}

const cleanReason = "it can only be ordinary Go memory"

// plan decides what an access needs, and reports whether that is anything.
func (w *walker) plan(a *access) bool {
	size, known := w.SizeOf(a.t)
	if a.size = size; !known {
		a.size = unknownSize
	}
	switch {
	case a.size == 0 || a.place.Base == nil && a.place.Embedded == nil && w.IsCleanPlace(a.place):
		return false
	case w.IsCleanPlace(a.place):
		w.note(a.shown, a.writes(), Safe, cleanReason)
		return false
	case w.isIgnored(a.shown):
		w.note(a.shown, a.writes(), Ignored, "")
		return false
	}
	a.needsShadow = true
	if a.place.Base != nil {
		w.findBounds(a)
		a.intact = a.intact || w.isIntact(a.place.Base)
	}
	if !a.needsShadow && a.bounds.kind == unbounded && !a.aligned {
		w.note(a.shown, a.writes(), Safe, "it lies inside the variable that it was derived from")
		return false
	}
	w.note(a.shown, a.writes(), Checked, "")
	if a.needsShadow = a.aligned || a.needsShadow && !a.intact; a.intact && a.bounds.kind == sameObject {
		a.bounds = bounds{}
	}
	return a.needsShadow || a.bounds.kind != unbounded
}

func (w *walker) access(a *access) {
	if !w.plan(a) {
		return
	}
	usesMemory := a.fullPath != "" && a.place.Embedded != nil
	switch {
	case a.isPointer:
		usesMemory = usesMemory || !w.everyOperand(a.Expr, w.inRegisters)
	case a.fullPath != "":
		usesMemory = usesMemory || !w.addressOperands(a.Expr, w.inRegisters)
	default:
		usesMemory = !w.everyAddressOperand(a.Expr, w.inRegisters)
	}
	if w.isPure(a.Expr) && !w.NoProofs && w.eval.late[a.Expr] == nil {
		// A byte of a string can be read but not written.
		key := a.address(w.plain(a.Expr)) + " " + itoa(a.size)
		if a.writes() && a.size == 1 {
			key += " write"
		}
		if w.justChecked(key, a.Expr, a.shown, a.writes()) {
			return
		}
		w.memory.add(key, a.Expr, usesMemory)
	}
	if a.use == storedLate && !a.isPointer && w.checkWithoutPanic(a) {
		return
	}
	wraps := w.eval.wraps
	before, after := w.accessInPlace(a)
	w.emit(&a.operand, check{
		statements: func(operand string) []step { return w.accessStatements(a, a.address(operand)) },
		// An address that depends on memory is loaded twice, which pays only if the slow path is shared.
		prefersStatement: !usesMemory || w.eval.endsInSlowPath(),
		before:           before, after: after,
	})
	a.inPlace = w.eval.wraps > wraps
}

// justChecked reports whether the access needs no check, unless a later call in its statement comes first.
func (w *walker) justChecked(key string, e, shown ast.Expr, write bool) bool {
	if !w.memory.has(key) {
		return false
	}
	w.eval.pending = append(w.eval.pending, e)
	w.note(shown, write, Safe, "it has just been checked")
	return true
}

func (a *access) address(operand string) string {
	if a.isPointer {
		return operand + a.fullPath
	}
	return "&" + operand + a.fullPath
}

func (w *walker) accessSite(a *access) string {
	if a.aligned {
		return w.site(a.shown, a.size, a.writes()) + "|" + shadowName + ".Aligned"
	}
	return w.site(a.shown, a.size, a.writes())
}

// checkWithoutPanic checks a store from its pointer or slice, leaving the nil or
// bounds check to the assignment itself.
func (w *walker) checkWithoutPanic(a *access) bool {
	if a.place.Base == nil || a.size == unknownSize || a.bounds.kind != unbounded {
		return false
	}
	base := operand{a.place.Base, a.wrapped, a.calls}
	if a.place.Fixed && flow.Is[*types.Pointer](w.TypeOf(base.Expr)) {
		w.pass(&base, shadowName+".AtOffset", itoa(a.place.Offset), w.accessSite(a))
		return true
	}
	element, ok := a.Expr.(*ast.IndexExpr)
	if !ok || element.X != base.Expr || !flow.Is[*types.Slice](w.TypeOf(base.Expr)) || !w.isPure(element.Index) {
		return false
	}
	w.pass(&base, shadowName+".Elem", w.asInt(element.Index), w.accessSite(a))
	return true
}

func (w *walker) asInt(e ast.Expr) string { return shadowName + ".Int(" + w.plain(e) + ")" }
