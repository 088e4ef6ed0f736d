package shadow

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/sys"
)

// Clearing this much shadow is done by handing its pages back to the kernel.
const releaseThreshold = 16 * sys.MaxPage

// Poison gives state to the granules of [addr, addr+size); addr is granule-aligned.
//
//go:nosplit
func Poison(addr, size uintptr, state State) {
	sys.Fill(Of(addr), (size+Granule-1)/Granule, byte(state))
}

// Unpoison makes exactly size bytes at addr addressable; addr is granule-aligned.
//
//go:nosplit
func Unpoison(addr, size uintptr) { unpoison(addr, size, releaseThreshold) }

// Release is Unpoison for a range that is unlikely to be poisoned soon: its shadow takes no memory.
//
//go:nosplit
func Release(addr, size uintptr) { unpoison(addr, size, 2*sys.PageSize) }

//go:nosplit
func unpoison(addr, size, threshold uintptr) {
	lo, hi := Of(addr), Of(addr+size)
	if size%Granule != 0 {
		*sys.Byte(hi) = byte(size % Granule)
	}
	if hi-lo >= threshold {
		// The kernel refuses if the program has locked its memory.
		if first, last := sys.AlignUp(lo, sys.PageSize), hi&^(sys.PageSize-1); sys.Advise(first, last-first, sys.AdviseDontNeed) {
			clear(sys.Bytes(last, hi-last))
			hi = first
		}
	}
	sys.Fill(lo, hi-lo, 0)
}

// Guard poisons from the end of the size bytes at addr up to end, and leaves
// the granules before that alone. Both addr and end are granule-aligned.
//
//go:nosplit
func Guard(addr, size, end uintptr, redzone State) {
	if size%Granule != 0 {
		*sys.Byte(Of(addr + size)) = byte(size % Granule)
	}
	next := sys.AlignUp(addr+size, Granule)
	Poison(next, end-next, redzone)
}

// Carve makes size bytes at addr addressable, and poisons from there to end.
// It writes no neighbour's state, which another thread may be writing.
//
//go:nosplit
func Carve(addr, size, end uintptr, redzone State) {
	at, granules := Of(addr), (end-addr)/Granule
	// For most objects one word holds the last states, and all before those are zeros.
	leading := max(granules, 8) - 8
	rest := size - leading*Granule
	if granules < 2 || leading > 64 || rest >= 8*Granule {
		Unpoison(addr, size)
		Guard(addr, size, end, redzone)
		return
	}
	states := uint64(redzone)*0x0101010101010101<<sys.AlignUp(rest, Granule) | uint64(rest%Granule)<<(rest&56)
	if leading == 0 {
		// The stores overlap, because a branch on the size would be hard to predict.
		last := granules - 2
		second, third := min(last, 2), min(last, 4)
		*(*uint16)(unsafe.Add(nil, at)) = uint16(states)
		*(*uint16)(unsafe.Add(nil, at+second)) = uint16(states >> (second * 8 & 63))
		*(*uint16)(unsafe.Add(nil, at+third)) = uint16(states >> (third * 8 & 63))
		*(*uint16)(unsafe.Add(nil, at+last)) = uint16(states >> (last * 8 & 63))
		return
	}
	for i := uintptr(0); i < leading; i += 8 {
		*sys.Word(at + i) = 0
	}
	*sys.Word(at + leading) = uintptr(states)
}

// Watch marks size bytes at a granule-aligned addr as StringBytes or LentCopy.
func Watch(addr, size uintptr, watch State) {
	Poison(addr, size, watch+Granule)
	if size%Granule != 0 {
		*sys.Byte(Of(addr + size)) = byte(watch) + byte(size%Granule)
	}
}

// Copy gives size bytes at to the states of those at from.
//
//go:nosplit
func Copy(to, from, size uintptr) {
	copy(sys.Bytes(Of(to), size/Granule), sys.Bytes(Of(from), size/Granule))
}

// Annotated is set once the program has poisoned memory by hand. From then on
// the inside of a live object can no longer be assumed valid.
var Annotated bool

// PoisonRegion poisons as much of an unaligned region as granules can express,
// and never a byte outside it.
//
//go:nosplit
func PoisonRegion(addr, size uintptr, state State) {
	Annotated = true
	end := addr + size
	if head := addr % Granule; head != 0 {
		if valid := StateAt(addr).Valid(); head < valid && addr-head+valid <= end {
			*sys.Byte(Of(addr)) = byte(head)
		}
		addr += Granule - head
	}
	if tail := end % Granule; tail != 0 && StateAt(end).Valid() > tail {
		end -= tail
	}
	if addr < end {
		Poison(addr, end-addr, state)
	}
}

// UnpoisonRegion makes an unaligned region addressable, and with it any
// earlier bytes of its first granule.
//
//go:nosplit
func UnpoisonRegion(addr, size uintptr) {
	if size == 0 {
		return
	}
	start, end := addr&^(Granule-1), addr+size
	if tail := end % Granule; tail != 0 && StateAt(end).Valid() >= tail {
		end -= tail
	}
	Unpoison(start, end-start)
}

// AnnotateContainer moves the end of a container's used part from oldUsed to
// used. All three lengths count from addr.
//
//go:nosplit
func AnnotateContainer(addr, capacity, oldUsed, used uintptr) {
	if used > oldUsed {
		UnpoisonRegion(addr+oldUsed, used-oldUsed)
	} else {
		PoisonRegion(addr+used, min(capacity, oldUsed+Granule-1)-used, Container)
	}
}
