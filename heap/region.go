package heap

import (
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/shadow"
)

const (
	// Below this, several slots share a page.
	smallSlot = 4 << 10
	// Slots this large give their memory back when too many of them are idle.
	largeSlot    = 128 << 10
	maxIdleBytes = 16 << 20
	// Slots this large are never kept, nor poisoned in full: they fault instead.
	hugeSlot = 64 << 20

	maxSlots = 1 << 30
)

// region is how much of a size class's addresses are in use. It changes under the central lock.
type region struct {
	carved    uintptr // bytes cut into slots
	committed uintptr // bytes that are mapped
}

var (
	regions  [classCount]region
	reserved bool
)

// central is what threads keep writing, apart from what every call reads.
var central struct {
	_ [128]byte
	sys.Lock
	quarantine quarantine
	idleBytes  uintptr
	vacant     [classCount]vacancies
	donors     [classCount]uintptr // see offerPages
	_          [128]byte
}

// Init reserves the arena. It runs before there is a second thread.
//
//go:nosplit
func Init() {
	if reserved {
		return
	}
	shadow.Map()
	if sys.MapAnon(Base, End-Base, sys.ProtNone, sys.MapFixedNoReplace|sys.MapNoReserve) != 0 {
		sys.Fatal("cannot reserve address space for the C heap; lift ulimit -v")
	}
	reserved = true
}

// firstSlot leaves a poisoned page in front, so underflows are reported, not faults.
//
//go:nosplit
func firstSlot(class uintptr) uintptr { return regionOf(class) + sys.MaxPage }

// grow maps room for another slot and a little more, and poisons the new part.
// The mapping counts against the kernel's overcommit limit, as libc's would.
//
//go:nosplit
func grow(class uintptr) bool {
	r, size := &regions[class%classCount], slotSize(class)
	central.Acquire()
	end := max(sys.AlignUp(sys.MaxPage+r.carved+size+2048, sys.MaxPage), r.committed)
	from, n := regionOf(class)+r.committed, end-r.committed
	ok := n == 0 || end <= regionSize && r.carved/size < maxSlots && sys.MapAnon(from, n, sys.ProtReadWrite, sys.MapFixed) == 0
	if ok && n > 0 {
		if size < hugeSlot {
			shadow.Poison(from, n, shadow.HeapRedzone)
		} else {
			shadow.Poison(from, sys.MaxPage, shadow.HeapRedzone)
			shadow.Poison(from+n-sys.MaxPage, sys.MaxPage, shadow.HeapRedzone)
		}
		shadow.SetSlotSize(from, min(n, hugeSlot), size)
		r.committed = end
	}
	central.Release()
	// A busy class of small slots will touch every page, and one call is cheaper than the faults.
	if ok && n > 0 && size <= 8192 && end > 5*sys.MaxPage {
		sys.Advise(from, n, sys.AdvisePopulateWrite)
	}
	return ok
}
