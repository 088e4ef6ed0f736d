package heap

import (
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

// Caller says who is allocating or freeing.
type Caller struct {
	Stack trace.ID
	Cache Cache
}

// Allocate returns a filled block, or 0 if memory is exhausted. align is 0 or a
// power of two. The fill is not a canonical address, so the collector ignores it.
//
//go:nosplit
func Allocate(size, align uintptr, family Family, by Caller) uintptr {
	addr := allocate(size, align, family, by)
	if addr != 0 {
		sys.Fill(addr, min(size, options.Current.MaxMallocFillSize), byte(options.Current.MallocFillByte))
	}
	return addr
}

// AllocateZeroed is calloc.
//
//go:nosplit
func AllocateZeroed(count, size uintptr, by Caller) uintptr {
	if size != 0 && count > MaxSize/size {
		return 0
	}
	size *= count
	addr := allocate(size, 0, Malloc, by)
	if addr == 0 {
		return 0
	}
	if size >= 8*largeSlot {
		// Untouched pages cost nothing, and programs count on that for sparse tables.
		lo, n := interior(addr, size)
		sys.Advise(lo, n, sys.AdviseDontNeed)
		clear(sys.Bytes(lo+n, addr+size-lo-n))
		size = lo - addr
	}
	clear(sys.Bytes(addr, size))
	return addr
}

//go:nosplit
func allocate(size, align uintptr, family Family, by Caller) uintptr {
	if size > MaxSize || align > MaxAlign {
		return 0
	}
	align = max(align, minAlign)
	redzone := redzoneFor(size, options.Current.Redzone)
	class := classFor(redzone + align - minAlign + max(size, 1))
	slot := by.Cache.take(class)
	for ; slot == 0; slot = by.Cache.take(class) {
		if !grow(class) {
			return 0
		}
	}
	addr, end := sys.AlignUp(slot+redzone, align), slot+slotSize(class)
	switch {
	case end-slot >= hugeSlot:
		if !renewPages(slot) {
			by.Cache.hold(slot)
			return 0
		}
		end = min(end, sys.AlignUp(addr+size+largeSlot, minAlign))
	case end-slot >= movableSlot && !inheritPages(slot):
		return 0 // the slot is given up, since its next user would expect memory
	}
	*headerAt(slot) = header{layout: pack(family, addr-slot, size), allocated: by.Stack}
	shadow.Poison(slot, addr-slot, shadow.HeapRedzone)
	shadow.Carve(addr, size, end, shadow.HeapRedzone)
	return addr
}

// Misuse is a free that must not happen.
type Misuse uintptr

// The ways to misuse free.
const (
	NoMisuse Misuse = iota
	DoubleFree
	BadFree
	WrongFamily
)

// Lookup returns the live block that starts at addr, or why there is none.
//
//go:nosplit
func Lookup(addr uintptr) (Block, Misuse) {
	switch b := Find(addr); {
	case b.State() == Unused || b.Start() != addr:
		return 0, BadFree
	case b.State() != Live:
		return 0, DoubleFree
	default:
		return b, NoMisuse
	}
}

// Free poisons the block at addr and quarantines it. A misuse changes nothing.
//
//go:nosplit
func Free(addr uintptr, family Family, by Caller) Misuse {
	if addr == 0 {
		return NoMisuse
	}
	// The header and the shadow are often both far away, and can be fetched at once.
	sys.Prefetch(addr-minAlign, shadow.Of(addr))
	b, misuse := Lookup(addr)
	switch {
	case misuse != NoMisuse:
		return misuse
	case b.Family() != family && options.Current.AllocDeallocMismatch:
		return WrongFamily
	case !b.retire():
		return DoubleFree
	}
	headerAt(uintptr(b)).freed = by.Stack
	poisoned := b.Size()
	if size := slotSize(classAt(addr)); size >= hugeSlot {
		lo, n := interior(uintptr(b), size)
		sys.MapAnon(lo, n, sys.ProtNone, sys.MapFixed|sys.MapNoReserve)
		poisoned = min(poisoned, 8*largeSlot)
	} else if size >= movableSlot {
		offerPages(uintptr(b))
	}
	shadow.Poison(addr, max(poisoned, 1), shadow.HeapFreed)
	by.Cache.hold(uintptr(b))
	return NoMisuse
}

// Reallocate is realloc. It always moves the block, which exposes stale pointers.
//
//go:nosplit
func Reallocate(addr, size uintptr, by Caller) (uintptr, Misuse) {
	if addr == 0 {
		return Allocate(size, 0, Malloc, by), NoMisuse
	}
	old, misuse := Lookup(addr)
	if misuse != NoMisuse {
		return 0, misuse
	}
	moved := uintptr(0)
	if size > 0 {
		if moved = Allocate(size, 0, Malloc, by); moved == 0 {
			return 0, NoMisuse
		}
		copy(sys.Bytes(moved, size), sys.Bytes(addr, old.Size()))
	}
	return moved, Free(addr, Malloc, by)
}
