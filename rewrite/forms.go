package rewrite

import (
	"go/types"

	"github.com/goasan/goasan/rewrite/flow"
)

// The text of an access's check depends on its size, on where it can go, and on how much the function can afford.

// granules returns the most shadow bytes that the access can touch, counting
// from the one skip bytes into its container, or from its own first if skip is 0.
func (a *access) granules(skip int64) int64 {
	// A type with pointers is aligned, or is reported where it is cast to.
	isWordAligned := flow.HasPointers(a.t) || flow.Is[*types.Basic](a.t.Underlying()) && !flow.IsBasic(a.t.Underlying(), types.Complex64)
	if a.aligned || flow.HasPointers(a.place.Container) && (skip > 0 || isWordAligned) {
		return (skip%8 + a.size + 7) / 8
	}
	return (skip%8 + a.size + 14) / 8
}

// hasOwnCheck reports whether there is a check for just the access's number of granules.
func (a *access) hasOwnCheck(skip int64) bool { return a.granules(skip) <= 2 && !a.aligned }

// fieldOffset returns how far the access is from a pointer that its check can start from, or 0.
func (w *walker) fieldOffset(a *access) int64 {
	// A nil pointer must stay in memory whose shadow is all zeros.
	const farthest = 4096
	if p := a.place; !a.aligned && p.Base != nil && p.Fixed && p.Offset < farthest && flow.Is[*types.Pointer](w.TypeOf(p.Base)) {
		return p.Offset
	}
	return 0
}

// accessStatements returns the checks of the memory at address.
func (w *walker) accessStatements(a *access, address string) (checks []step) {
	site, pointer := w.accessSite(a), shadowName+".Pointer("+address+")"
	if a.size == unknownSize {
		return []step{{check: shadowName + ".Discard(" + shadowName + ".AtSized(" + address + ", " + site + "))"}}
	}
	if a.bounds.kind != unbounded {
		names, arguments := boundsChecks[a.bounds.kind], "("+pointer+", "+a.bounds.text+", "+site+")"
		checks = []step{{
			check: guardName + "." + names.statement + arguments, isCompact: true,
			suspect: []string{guardName + "." + names.suspect + arguments}, exact: guardName + "." + names.exact + arguments,
		}}
	}
	if a.needsShadow {
		checks = append(checks, w.shadowStep(a, pointer, site))
	}
	return checks
}

func (w *walker) shadowStep(a *access, pointer, site string) step {
	arguments, skip, start := "("+pointer+", "+site+")", w.fieldOffset(a), pointer
	if skip > 0 {
		start = shadowName + ".Pointer(" + w.plain(a.place.Base) + ")"
	}
	n, s := a.granules(skip), step{check: shadowName + ".Check" + arguments, isCompact: true}
	// Outside a costless statement, the forms with a level more cost a small function less.
	switch lean := w.CheapChecks && w.fn.small && (!w.canHide() || !w.eval.hasPrelude); {
	case lean && a.hasOwnCheck(0):
		s.check = shadowName + ".Lean" + itoa(a.granules(0)) + arguments
	case !lean && skip > 0 && a.hasOwnCheck(skip):
		s.check = shadowName + ".Field" + itoa(n) + "(" + start + ", " + itoa(skip) + ", " + site + ")"
	case a.hasOwnCheck(0):
		s.check = shadowName + ".Check" + itoa(a.granules(0)) + arguments
	default:
		s.isCompact = false
	}
	if n > 8 {
		return s
	}
	if a.aligned {
		s.suspect = []string{shadowName + ".Misaligned(" + pointer + ")"}
	}
	condition := itoa(n) + "(" + start + ", " + itoa(skip&^7) + ")"
	if n > 2 {
		condition = "(" + start + ", " + itoa(skip&^7) + ", " + itoa(64-8*n) + ")"
	}
	s.suspect, s.exact = append(s.suspect, shadowName+".Suspect"+condition), shadowName+".Slow"+arguments
	return s
}

func (w *walker) accessInPlace(a *access) (before, after string) {
	site := w.accessSite(a)
	if !a.isPointer {
		before = "&"
	}
	after = a.path
	if a.bounds.kind != unbounded {
		before, after = guardName+"."+boundsChecks[a.bounds.kind].inPlace+"("+before, after+", "+a.bounds.text+", "+site+")"
	}
	if a.needsShadow {
		function := "At"
		switch {
		case a.size == unknownSize:
			function = "AtSized"
		case a.hasOwnCheck(0) && w.CheapChecks && w.fn.small:
			function += "Lean" + itoa(a.granules(0))
		case a.hasOwnCheck(0):
			function += itoa(a.granules(0))
		}
		before, after = shadowName+"."+function+"("+before, after+", "+site+")"
	}
	if !a.isPointer {
		before, after = "(*"+before, after+")"
	}
	return before, after
}
