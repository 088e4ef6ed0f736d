// Package guard is what rewritten code calls, besides the shadow checks: bounds
// known from source, padded variables, C strings, and -provoke and -strings.
package guard

import (
	"unsafe"

	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/internal/rt/report"
	sitebits "github.com/goasan/goasan/internal/rt/site"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

// free is as in package shadow.
var free = [1]shadow.Done{}

// Bounds is the memory that a pointer was derived from.
type Bounds struct {
	base  unsafe.Pointer
	size  uintptr
	label string
}

const capacityMark = "c"

// Extent is the bounds of a variable or an array field.
func Extent(base unsafe.Pointer, size uintptr, label string) Bounds { return Bounds{base, size, label} }

// Capacity is the bounds of a slice. A header built by hand may have a
// capacity below its length.
func Capacity[S ~[]E, E any](s S) Bounds {
	return Bounds{unsafe.Pointer(unsafe.SliceData(s)), uintptr(max(len(s), cap(s))) * unsafe.Sizeof(s[0]), capacityMark}
}

// Made is the bounds of a slice that is known to span all of its array.
func Made[S ~[]E, E any](s S, label string) Bounds {
	return Bounds{unsafe.Pointer(unsafe.SliceData(s)), uintptr(cap(s)) * unsafe.Sizeof(s[0]), label}
}

// Sliced is Within for Capacity(s), at the cost of one comparison.
func Sliced[S ~[]E, E any](p unsafe.Pointer, s S, site shadow.Site) (_ shadow.Done) {
	hiddenSliced(p, unsafe.Pointer(unsafe.SliceData(s)), len(s), cap(s), unsafe.Sizeof(s[0]), site)
	return
}

// InSlice is Sliced inside an expression.
func InSlice[T any, S ~[]E, E any](p *T, s S, site shadow.Site) *T {
	hiddenSliced(unsafe.Pointer(p), unsafe.Pointer(unsafe.SliceData(s)), len(s), cap(s), unsafe.Sizeof(s[0]), site)
	return p
}

func hiddenSliced(p, data unsafe.Pointer, length, capacity int, elem uintptr, site shadow.Site) {
	free[0] = slicedIf(uintptr(p)-uintptr(data)+site>>shadow.SizeShift > uintptr(length)*elem, p, data, uintptr(length)*elem, uintptr(capacity)*elem, site)
}

// The functions that end in If take their condition as an argument, where free hides it.

func slicedIf(suspect bool, p, data unsafe.Pointer, length, capacity uintptr, site shadow.Site) (_ shadow.Done) {
	if suspect {
		free[0] = pastLength(p, data, length, capacity, site)
	}
	return
}

func outsideIf(suspect bool, p unsafe.Pointer, size uintptr, b Bounds, site shadow.Site) (_ shadow.Done) {
	if suspect {
		free[0] = outside(p, size, b, site)
	}
	return
}

//go:nosplit
//go:noinline
func pastLength(p, data unsafe.Pointer, length, capacity uintptr, site shadow.Site) (_ shadow.Done) {
	hiddenWithin(p, site>>shadow.SizeShift, Bounds{data, max(length, capacity), capacityMark}, site)
	return
}

// Within checks that an access at p stays inside b.
func Within(p unsafe.Pointer, b Bounds, site shadow.Site) (_ shadow.Done) {
	hiddenWithin(p, site>>shadow.SizeShift, b, site)
	return
}

// In is Within inside an expression.
func In[T any](p *T, b Bounds, site shadow.Site) *T {
	hiddenWithin(unsafe.Pointer(p), site>>shadow.SizeShift, b, site)
	return p
}

// BytesIn checks that n bytes at p stay inside b.
func BytesIn[T any, N shadow.Integer](p *T, n N, b Bounds, site shadow.Site) *T {
	hiddenWithin(unsafe.Pointer(p), uintptr(max(n, 0)), b, site)
	return p
}

// FirstIn checks that the first n elements of a view stay inside b.
func FirstIn[S any](s S, n int, b Bounds, site shadow.Site) S {
	size := uintptr(max(min(shadow.Len(s), n), 0)) * (site >> shadow.SizeShift)
	hiddenWithin(*(*unsafe.Pointer)(unsafe.Pointer(&s)), size, b, site)
	return s
}

// SpareIn checks that n elements appended to a view stay inside b, if they fit its capacity.
func SpareIn[S ~[]E, E any](s S, n int, b Bounds, site shadow.Site) S {
	if 0 < n && n <= cap(s)-len(s) {
		FirstIn(s[len(s):cap(s)], n, b, site)
	}
	return s
}

//go:nosplit
func hiddenWithin(p unsafe.Pointer, size uintptr, b Bounds, site shadow.Site) {
	free[0] = outsideIf(size > b.size || uintptr(p)-uintptr(b.base) > b.size-size, p, size, b, site)
}

// Near checks that an access at p is in the same heap object as base.
//
//go:nosplit
func Near(p, base unsafe.Pointer, site shadow.Site) (_ shadow.Done) {
	free[0] = outsideIf(Strays(p, base, site), p, site>>shadow.SizeShift, Bounds{base: base}, site)
	return
}

// From is Near inside an expression.
func From[T any](p *T, base unsafe.Pointer, site shadow.Site) *T {
	Near(unsafe.Pointer(p), base, site)
	return p
}

//go:nosplit
//go:noinline
func outside(p unsafe.Pointer, size uintptr, b Bounds, site shadow.Site) (_ shadow.Done) {
	addr, base := uintptr(p), uintptr(b.base)
	if size == 0 || base < 4096 || addr < 4096 {
		return // nothing is touched, or it is a nil dereference
	}
	// Memory before a slice belongs to whoever owns the allocation.
	if b.label == capacityMark && addr < base {
		b.label = ""
	}
	if b.label == "" && !leavesObject(addr, base) {
		return
	}
	start := trace.Here()
	a := report.Access{Addr: addr, Size: size, Site: site, Stack: start.CaptureAll()}
	// Escape analysis cannot tell the label, a constant, from the pointer beside it.
	label := sys.String(uintptr(unsafe.Pointer(unsafe.StringData(b.label))), uintptr(len(b.label)))
	reportOutside(a, base, b.size, label, start.Lo, start.Hi)
	return
}

// leavesObject reports a jump from a live heap object into valid memory outside
// it. Where the target is poisoned near the object, the shadow check tells more.
//
//go:nosplit
func leavesObject(addr, base uintptr) bool {
	if addr < base && !shadow.Addressable(base, 1) {
		base-- // a pointer just past the end
	}
	if !shadow.Addressable(base, 1) {
		return false
	}
	if b := heap.Find(base); b != 0 {
		return heap.Find(addr) != b
	}
	start, end, _ := host.Go.Slot(base)
	return end != 0 && (addr+shadow.Granule < start || addr >= end)
}

//go:noinline
func reportOutside(a report.Access, base, size uintptr, label string, stackLo, stackHi uintptr) {
	e := report.Extent{Start: base, Size: size}
	switch {
	case label == "":
	case label == capacityMark:
		e.Label = report.CapacityLabel
	case label[:1] == sitebits.TrailingMark:
		var ok bool
		if e.Label, ok = trailingIsExact(base, label[1:]); !ok {
			return
		}
	default:
		e.Label, e.Whole = label[1:], label[:1] == sitebits.VariableMark
	}
	report.OnSteadyStack(stackLo, stackHi, func(follow func(uintptr) uintptr) {
		a.Addr, e.Start = a.Addr+follow(e.Start)-e.Start, follow(e.Start)
		a.Outside(e)
	})
}

// trailingIsExact reports whether a struct's last array really ends where its
// type says. In C memory and in byte buffers it often stands for a longer one.
func trailingIsExact(base uintptr, label string) (string, bool) {
	structSize := uintptr(0)
	for ; label[0] != ' '; label = label[1:] {
		structSize = structSize*10 + uintptr(label[0]-'0')
	}
	o, ok := memory.ObjectAt(base)
	if !ok {
		return "", false
	}
	_, size := host.Go.Type(o.TypeID)
	return label[1:], size == structSize
}
