// Package memory guards what goasan does not allocate itself: Go's heap, stacks
// and globals, and the blocks of a program's own pools.
package memory

import (
	"unsafe"

	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/shadow"
)

// trailer ends the redzone of every Go object and outlives it until the slot
// is reused. The top bits keep the collector from taking the words for pointers.
type trailer struct {
	callers uintptr // two return addresses, as offsets into the text
	info    uintptr // type id, then the distance from the object's end to the slot's
}

const (
	notPointer = 1 << 63
	// Beyond this, poisoning a dead object would cost more memory than it used.
	maxCollectedPoison = 16 << 20
)

func trailerOf(slotEnd uintptr) *trailer {
	return (*trailer)(unsafe.Add(nil, slotEnd-unsafe.Sizeof(trailer{})))
}

// SpanMade prepares a span for use. slotSize is size for a large object, and 0 for stacks.
func SpanMade(base, size, slotSize uintptr) {
	if 0 < slotSize && slotSize < size {
		shadow.Poison(base, size, shadow.GoHeapRedzone)
	}
	// Whatever comes before a span ends in bytes that no program may touch.
	shadow.Poison(base-shadow.Granule, shadow.Granule, shadow.GoHeapRedzone)
	shadow.SetSlotSize(base, size, slotSize)
}

// Allocated makes a new object addressable and the rest of its slot a redzone.
func Allocated(addr, size, slotEnd, callers uintptr, typeID uint32) {
	if slotEnd == 0 { // one of the runtime's own, which has no redzone
		shadow.Unpoison(addr, size)
		return
	}
	*trailerOf(slotEnd) = trailer{callers | notPointer, uintptr(typeID)<<31 | (slotEnd - addr - size) | notPointer}
	shadow.Carve(addr, size, slotEnd, shadow.GoHeapRedzone)
}

// Swept poisons a run of slots that the collector has freed.
func Swept(addr, size uintptr) {
	shadow.Poison(addr, min(size, maxCollectedPoison), shadow.GoHeapCollected)
}

// Object is a live or collected Go heap object.
type Object struct {
	Start, Size uintptr
	Live        bool
	TypeID      uint32
	callers     uintptr
}

// ObjectAt returns the object whose slot holds addr.
func ObjectAt(addr uintptr) (Object, bool) {
	start, end, _ := host.Go.Slot(addr)
	if end == 0 || !host.Armed {
		return Object{}, false
	}
	t := *trailerOf(end)
	slack := t.info & (1<<31 - 1)
	if t.callers&t.info&notPointer == 0 || slack >= end-start || shadow.StateAt(start) == shadow.GoHeapRedzone {
		return Object{}, false
	}
	live := shadow.StateAt(start) != shadow.GoHeapCollected
	return Object{start, end - start - slack, live, uint32(t.info >> 31), t.callers &^ notPointer}, true
}

// Callers returns the innermost return addresses outside the runtime at the allocation.
func (o Object) Callers() (pcs []uintptr) {
	text, _, _, _ := host.Go.Sections()
	for _, offset := range [...]uintptr{o.callers & (1<<32 - 1), o.callers >> 32} {
		if offset != 0 {
			pcs = append(pcs, text+offset)
		}
	}
	return pcs
}

// NearestObject returns the object that a stray access at addr most likely meant.
func NearestObject(addr uintptr) (best Object, found bool) {
	start, end, _ := host.Go.Slot(addr)
	const header = 8 // before some objects, inside their slot
	bestScore := ^uintptr(0)
	for _, probe := range [...]uintptr{addr, start - header - 1, max(end, addr+2*header) + header} {
		o, ok := ObjectAt(probe)
		if !ok {
			continue
		}
		if addr-o.Start < o.Size {
			return o, true
		}
		score := max(o.Start, addr) - min(o.Start+o.Size, addr)
		if !o.Live {
			score += 1 << 40
		}
		if score < bestScore {
			best, bestScore, found = o, score, true
		}
	}
	return best, found
}

// InOneObject reports whether a range lies in one object of the C or Go heap.
//
//go:nosplit
func InOneObject(addr, size uintptr) bool {
	if heap.Contains(addr) {
		b := heap.Find(addr)
		return b.State() == heap.Live && addr+size <= b.Start()+b.Size()
	}
	_, end, _ := host.Go.Slot(addr)
	return addr+size <= end
}
