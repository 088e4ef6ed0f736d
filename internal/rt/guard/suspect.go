package guard

import (
	"unsafe"

	"github.com/goasan/goasan/shadow"
)

// These are the checks of bounds taken apart, for a slow path that is shared: a condition, and a call that is exact by itself.

// Exceeds is the condition of Within.
func Exceeds(p unsafe.Pointer, b Bounds, site shadow.Site) bool {
	return site>>shadow.SizeShift > b.size || uintptr(p)-uintptr(b.base) > b.size-site>>shadow.SizeShift
}

// SlowWithin is the rest of Within.
//
//go:nosplit
//go:noinline
func SlowWithin(p unsafe.Pointer, b Bounds, site shadow.Site) shadow.Done { return Within(p, b, site) }

// ExceedsLength is the condition of Sliced.
func ExceedsLength[S ~[]E, E any](p unsafe.Pointer, s S, site shadow.Site) bool {
	return uintptr(p)-uintptr(unsafe.Pointer(unsafe.SliceData(s)))+site>>shadow.SizeShift > uintptr(len(s))*unsafe.Sizeof(s[0])
}

// SlowSliced is the rest of Sliced.
func SlowSliced[S ~[]E, E any](p unsafe.Pointer, s S, site shadow.Site) (_ shadow.Done) {
	hiddenPastLength(p, unsafe.Pointer(unsafe.SliceData(s)), len(s), cap(s), unsafe.Sizeof(s[0]), site)
	return
}

func hiddenPastLength(p, data unsafe.Pointer, length, capacity int, elem uintptr, site shadow.Site) {
	free[0] = pastLength(p, data, uintptr(length)*elem, uintptr(capacity)*elem, site)
}

// Strays is the condition of Near: p is too far from base to be in the same heap object.
func Strays(p, base unsafe.Pointer, _ shadow.Site) bool {
	return uintptr(p)-uintptr(base) > ^*(*uintptr)(unsafe.Add(nil, uintptr(base)>>shadow.SlotPageShift*8+shadow.SlotTable))
}

// SlowNear is the rest of Near.
//
//go:nosplit
//go:noinline
func SlowNear(p, base unsafe.Pointer, site shadow.Site) shadow.Done { return Near(p, base, site) }
