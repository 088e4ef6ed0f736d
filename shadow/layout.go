// Package shadow keeps one byte of state for every 8 bytes of the address
// space, and holds the checks that rewritten code makes against it.
package shadow

import "github.com/goasan/goasan/internal/rt/sys"

// Granule is how many bytes one shadow byte describes.
const Granule = 8

// End is the address just past the shadow.
const End = Offset + AddressLimit/Granule

// The shadow of the shadow is never consulted, so the runtime keeps its large
// sparse tables there, at fixed addresses and at no cost until touched.
const (
	SlotTable       = 0x100 << 32
	StackDepot      = 0x140 << 32
	QuarantineRing  = 0x142 << 32
	AllocatorCaches = 0x146 << 32
	MappingLog      = 0x147 << 32
	PoolBlocks      = 0x148 << 32
	ProvokeCounts   = 0x149 << 32
	LeakBuffer      = 0x14a << 32
	LeakWorkList    = 0x150 << 32
	Vacancies       = 0x180 << 32
)

// Of returns the address of addr's shadow byte.
//
//go:nosplit
func Of(addr uintptr) uintptr { return addr/Granule + Offset }

// Covers reports whether addr can be program memory.
//
//go:nosplit
func Covers(addr uintptr) bool {
	return addr < Offset || InGoHeap(addr) || End <= addr && addr < AddressLimit
}

// InGoHeap reports whether addr lies in the hole left for Go's heap and stacks.
//
//go:nosplit
func InGoHeap(addr uintptr) bool { return addr-goHeapStart < goHeapSize }

const goHeapSize = 0x20 << 32

var mapped bool

// TryMap maps the shadow if that is not done yet, and returns an error number.
// It runs before there is a second thread.
//
//go:nosplit
func TryMap() uintptr {
	if mapped {
		return 0
	}
	errno := reserve(Offset, goHeapStart)
	if errno == 0 {
		errno = reserve(goHeapStart+goHeapSize, End+sys.MaxPage)
	}
	mapped = errno == 0
	return errno
}

//go:nosplit
func reserve(lo, hi uintptr) uintptr {
	errno := sys.MapAnon(lo, hi-lo, sys.ProtReadWrite, sys.MapFixedNoReplace|sys.MapNoReserve)
	if errno == 0 {
		sys.Advise(lo, hi-lo, sys.AdviseNoHugePage)
		sys.Advise(lo, hi-lo, sys.AdviseDontDump)
	}
	return errno
}

// Map is TryMap that ends the process on failure.
//
//go:nosplit
func Map() {
	switch TryMap() {
	case 0:
	case sys.EEXIST:
		sys.Fatal("cannot map the shadow memory: its addresses are taken, perhaps by another sanitizer or an unlimited stack size (ulimit -s)")
	default:
		sys.Fatal("cannot map the shadow memory: it needs terabytes of address space, so lift ulimit -v and ulimit -d, and do not set vm.overcommit_memory to 2")
	}
}

// SlotPageShift gives the size of the pages for which SlotTable holds a negated slot size.
const SlotPageShift = 13

// SetSlotSize records that [addr, addr+size) is cut into slots of slotSize
// bytes, one object each. A slotSize of 0 says that it is not.
//
//go:nosplit
func SetSlotSize(addr, size, slotSize uintptr) {
	for page := addr >> SlotPageShift; page < (addr+size)>>SlotPageShift; page++ {
		*sys.Word(SlotTable + page*8) = -slotSize
	}
}

// InSlot reports whether addr lies in mapped memory of the C or Go heap.
//
//go:nosplit
func InSlot(addr uintptr) bool {
	return addr < AddressLimit && *sys.Word(SlotTable + addr>>SlotPageShift*8) != 0
}
