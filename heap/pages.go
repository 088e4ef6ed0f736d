package heap

import "github.com/goasan/goasan/internal/rt/sys"

// The quarantine must hold back a block's addresses, but not its memory. So a big
// block takes over the pages of the last one freed in its class, which spares
// the faults and the memory of a program that keeps allocating one buffer.
const (
	// From this size on, all slots of a class lie alike in their pages.
	movableSlot = 5 * sys.MaxPage
	// Each slot that has been moved to stays a mapping of its own, and the kernel limits those.
	movableSlots = 128
)

// offerPages notes that the freed slot's pages are of no more use to it.
//
//go:nosplit
func offerPages(slot uintptr) {
	central.Acquire()
	central.donors[classAt(slot)] = slot
	central.Release()
}

// inheritPages reports whether the slot has memory afterwards.
//
//go:nosplit
func inheritPages(slot uintptr) bool {
	class, ok := classAt(slot), true
	size := slotSize(class)
	central.Acquire()
	if donor := central.donors[class]; donor != 0 && slot-firstSlot(class) < movableSlots*size {
		to, n := interior(slot, size)
		// A move that fails, as before Linux 5.7, may have unmapped its target.
		ok = sys.Syscall(sys.SysMremap, to-slot+donor, n, n, sys.RemapMayMove|sys.RemapFixed|sys.RemapDontUnmap, to, 0) == to || renewPages(slot)
		central.donors[class] = 0
	}
	central.Release()
	return ok
}

//go:nosplit
func renewPages(slot uintptr) bool {
	lo, n := interior(slot, slotSize(classAt(slot)))
	return sys.MapAnon(lo, n, sys.ProtReadWrite, sys.MapFixed) == 0
}

// interior returns the whole pages of a slot after its header.
//
//go:nosplit
func interior(slot, size uintptr) (lo, n uintptr) {
	lo = sys.AlignUp(slot+minAlign, sys.MaxPage)
	return lo, max(lo, (slot+size)&^(sys.MaxPage-1)) - lo
}
