package rewrite

import (
	"go/ast"
	"go/types"
	"strconv"

	"github.com/goasan/goasan/internal/rt/site"
	"github.com/goasan/goasan/rewrite/flow"
)

// bounds is the memory that a pointer was derived from, as an expression.
type bounds struct {
	kind boundsKind
	text string
}

type boundsKind int

const (
	unbounded  boundsKind = iota
	extent                // text is a guard.Bounds
	capacity              // text is a slice
	sameObject            // text is a pointer into the same allocation
)

var boundsChecks = [...]struct{ statement, inPlace, suspect, exact string }{
	extent:     {"Within", "In", "Exceeds", "SlowWithin"},
	capacity:   {"Sliced", "InSlice", "ExceedsLength", "SlowSliced"},
	sameObject: {"Near", "From", "Strays", "SlowNear"},
}

// value returns the bounds as a guard.Bounds, or "".
func (b bounds) value() string {
	switch b.kind {
	case extent:
		return b.text
	case capacity:
		return guardName + ".Capacity(" + b.text + ")"
	}
	return ""
}

// No redzone is smaller, so a nearer offset cannot jump over one.
const smallestRedzone = 16

// derivation is an access together with the origin of its pointer.
type derivation struct {
	*access
	flow.Origin
}

// fits reports whether the access is known to lie in size bytes that start skip bytes before the root.
func (d derivation) fits(skip, size int64) bool {
	start := skip + d.Offset + d.place.Offset
	return d.Fixed && d.place.Fixed && d.size != unknownSize && start >= 0 && start+d.size <= size
}

// findBounds fills in what the origin of a's pointer tells.
func (w *walker) findBounds(a *access) {
	origin, ok := w.OriginOf(a.place.Base)
	if !ok || a.size == unknownSize {
		return
	}
	d := derivation{a, origin}
	d.Stored = d.Stored || a.evaluatedEarlier || !w.isPure(a.shown) || w.insideTemp(d.Root)
	rootType := w.TypeOf(d.Root)
	pointee := flow.Elem(rootType)
	a.aligned = flow.HasPointers(a.place.Container) && !flow.IsC(a.place.Container) && a.size%8 == 0 &&
		w.Sizes.Alignof(a.t) == 8 && !w.staysAligned(d, pointee)
	if flow.Is[*types.Pointer](rootType) && w.Builtin(d.Root) == "" {
		if size, known := w.SizeOf(pointee); known && d.fits(0, size) {
			a.needsShadow = w.NoProofs || !w.IsClean(d.Root)
			return
		}
	}
	if x, isAddress := flow.AddressOf(d.Root); isAddress {
		w.boundsOfPlace(d, x)
	} else if w.Builtin(d.Root) == "SliceData" {
		w.boundsOfSlice(d, d.Root.(*ast.CallExpr).Args[0])
	} else if flow.IsAddress(rootType) {
		w.boundsOfPointer(d, d.Root)
	}
}

func (w *walker) staysAligned(d derivation, pointee types.Type) bool {
	if pointee == nil || !d.Fixed || d.Offset%8 != 0 {
		return false
	}
	_, known := w.SizeOf(pointee)
	return !known || w.Sizes.Alignof(pointee) == 8
}

func (w *walker) insideTemp(e ast.Expr) bool {
	for op := range w.eval.temps {
		if op != e && op.Pos() <= e.Pos() && e.End() <= op.End() {
			return true
		}
	}
	return false
}

// repeatable reports whether e, or its address, gives at the access what it gave to the derivation.
func (w *walker) repeatable(d derivation, e ast.Expr, every func(ast.Expr, func(ast.Expr) bool) bool) bool {
	if !d.Stored {
		return w.isPure(e)
	}
	return e.End()-e.Pos() < longestRepeated && every(e, w.neverChanges) && w.meansTheSameAt(e, d.shown.Pos())
}

func (w *walker) boundsOfPlace(d derivation, x ast.Expr) {
	place := w.PlaceOf(x)
	if w.boundsOfArrayField(d, x, place) {
		return
	}
	switch {
	case place.Var != nil:
		w.boundsOfVariable(d, place)
	case place.Base == nil:
	case flow.Is[*types.Slice](w.TypeOf(place.Base)):
		w.boundsOfSlice(d, place.Base)
	default:
		d.Fixed, d.Offset = d.Fixed && place.Fixed, d.Offset+place.Offset
		w.boundsOfPointer(d, place.Base)
	}
}

func (w *walker) boundsOfVariable(d derivation, place flow.Place) {
	v := place.Var
	size, known := w.SizeOf(v.Type())
	if !known || size == 0 || flow.IsGlobal(v) && w.IsExternal(v) || w.fn.walksArguments || !w.repeatable(d, place.Root, w.everyAddressOperand) {
		return
	}
	d.needsShadow = !w.IsCleanPlace(place)
	if place.Fixed && d.fits(place.Offset, size) {
		return
	}
	label := site.VariableMark + "local "
	if flow.IsGlobal(v) {
		label = site.VariableMark + "global "
	}
	d.bounds = w.extent(place.Root, size, label+w.declared(v))
}

func (w *walker) extent(e ast.Expr, size int64, label string) bounds {
	return bounds{extent, guardName + ".Extent(" + shadowName + ".Pointer(&" + w.plain(e) + "), " + itoa(size) + ", " + strconv.Quote(label) + ")"}
}

// boundsOfArrayField bounds a pointer into an array field by that field, unless
// the code shows that it means the struct around it.
func (w *walker) boundsOfArrayField(d derivation, x ast.Expr, place flow.Place) bool {
	for {
		element, ok := x.(*ast.IndexExpr)
		if !ok || !flow.Is[*types.Array](w.TypeOf(element.X)) {
			break
		}
		x = ast.Unparen(element.X)
	}
	array, isArray := w.TypeOf(x).(*types.Array)
	// An array of one element or none stands for a longer one, or marks a position.
	if !isArray || w.Field(x) == nil || array.Len() <= 1 || d.SpansStruct || !w.repeatable(d, x, w.everyAddressOperand) {
		return false
	}
	hops := flow.Path(w.Info.Selections[x.(*ast.SelectorExpr)])
	last := hops[len(hops)-1]
	size, _ := w.SizeOf(array)
	structSize, known := w.SizeOf(last.In)
	castSize, _ := w.SizeOf(d.place.Container)
	if !known || castSize > size && (flow.Is[*types.Struct](flow.Core(d.place.Container)) || castSize == structSize && last.Index == 0) {
		return false
	}
	if field := w.PlaceOf(x); place.Fixed && field.Fixed && d.fits(place.Offset-field.Offset, size) {
		d.needsShadow = w.NoProofs || !w.IsCleanPlace(place)
		return true
	}
	mark := site.FieldMark
	if last.Index == last.In.NumFields()-1 && !w.IsCleanPlace(place) {
		mark = site.TrailingMark + itoa(structSize) + " "
	}
	d.bounds = w.extent(x, size, mark+"array field '"+last.Field.Name()+"'")
	return true
}

func (w *walker) boundsOfSlice(d derivation, s ast.Expr) {
	if !w.repeatable(d, s, w.everyOperand) {
		w.boundsOfStoredPointer(d)
		return
	}
	d.bounds = bounds{capacity, w.plain(s)}
	v := w.Var(s)
	switch value := ast.Unparen(w.Definition(v)); value.(type) {
	case *ast.CompositeLit, *ast.CallExpr:
		if _, isCall := value.(*ast.CallExpr); !isCall || w.Builtin(value) == "make" {
			label := strconv.Quote(site.VariableMark + "array of slice " + w.declared(v))
			d.bounds = bounds{extent, guardName + ".Made(" + w.plain(s) + ", " + label + ")"}
		}
	}
}

func (w *walker) boundsOfPointer(d derivation, pointer ast.Expr) {
	if start := d.Offset + d.place.Offset; d.Fixed && d.place.Fixed && -smallestRedzone <= start && start <= smallestRedzone {
		return
	}
	if w.repeatable(d, pointer, w.everyOperand) {
		d.bounds = bounds{sameObject, shadowName + ".Pointer(" + w.plain(pointer) + ")"}
	} else {
		w.boundsOfStoredPointer(d)
	}
}

// boundsOfStoredPointer falls back on the variable or view nearest to the access.
func (w *walker) boundsOfStoredPointer(d derivation) {
	base := w.NearestVariable(d.place.Base)
	if base == nil || d.evaluatedEarlier || !w.inRegisters(base) || base == ast.Unparen(d.place.Base) && d.place.Fixed && d.place.Offset <= smallestRedzone {
		return
	}
	if flow.IsAddress(w.TypeOf(base)) {
		d.bounds = bounds{sameObject, shadowName + ".Pointer(" + w.plain(base) + ")"}
	} else if flow.Is[*types.Slice](w.TypeOf(base)) {
		d.bounds = bounds{sameObject, shadowName + ".Data(" + w.plain(base) + ")"}
	}
}

// viewBounds returns the bounds of a view or pointer whose extent is only known at run time, or "".
func (w *walker) viewBounds(view ast.Expr) string {
	a := &access{shown: view, t: types.Typ[types.Byte], size: 1, place: w.Behind(view)}
	if a.place.Fixed = false; a.place.Base != nil {
		w.findBounds(a)
	}
	return a.bounds.value()
}

// pointerBounds is viewBounds for a pointer that may be a plain address, as in C.GoString(&s.name[0]).
func (w *walker) pointerBounds(pointer ast.Expr) string {
	origin, _ := w.OriginOf(pointer)
	x, isAddress := flow.AddressOf(origin.Root)
	if !isAddress {
		return ""
	}
	d := derivation{&access{shown: pointer, size: 1, place: flow.Place{Container: types.Typ[types.Byte]}}, origin}
	w.boundsOfArrayField(d, x, w.PlaceOf(x))
	return d.bounds.value()
}
