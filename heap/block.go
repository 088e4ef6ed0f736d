package heap

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
)

// Family is the set of functions that must agree on a block.
type Family uintptr

// The families.
const (
	Malloc Family = iota
	New
	NewArray
)

// State is the stage of a block's life.
type State uintptr

// The states. Freed lasts until the slot is used again.
const (
	Unused State = iota
	Live
	Freed
)

// header starts each slot, inside the left redzone.
type header struct {
	layout    uintptr // state:2 family:2 offset/16:24 size:36, from the low bits up
	allocated trace.ID
	freed     trace.ID // while the block is live, the leak scan's mark
}

const stateMask = 3

//go:nosplit
func headerAt(slot uintptr) *header { return (*header)(unsafe.Add(nil, slot)) }

//go:nosplit
func pack(family Family, offset, size uintptr) uintptr {
	return uintptr(Live) | uintptr(family)<<2 | offset/minAlign<<4 | size<<28
}

// Block is one slot of the arena; 0 is none.
type Block uintptr

// State returns the block's stage of life.
//
//go:nosplit
func (b Block) State() State {
	if b == 0 {
		return Unused
	}
	return State(headerAt(uintptr(b)).layout & stateMask)
}

// Family returns how the block was allocated.
//
//go:nosplit
func (b Block) Family() Family { return Family(headerAt(uintptr(b)).layout >> 2 & 3) }

// Start returns the address that the program was given.
//
//go:nosplit
func (b Block) Start() uintptr {
	return uintptr(b) + headerAt(uintptr(b)).layout>>4&(1<<24-1)*minAlign
}

// Size returns the size that the program asked for.
//
//go:nosplit
func (b Block) Size() uintptr { return headerAt(uintptr(b)).layout >> 28 }

// Stacks returns where the block was allocated and, if it was, freed.
func (b Block) Stacks() (allocated, freed trace.ID) {
	h := headerAt(uintptr(b))
	if b.State() == Freed {
		return h.allocated, h.freed
	}
	return h.allocated, 0
}

// Find returns the slot that holds addr, redzones included.
//
//go:nosplit
func Find(addr uintptr) Block {
	if !Contains(addr) {
		return 0
	}
	class := classAt(addr)
	offset, size := addr-firstSlot(class), slotSize(class)
	if offset >= regions[class].carved {
		return 0
	}
	return Block(addr - offset%size)
}

// Nearest returns the block that a stray access at addr most likely meant:
// the one that holds it, else the closer neighbour, with live ones preferred.
func Nearest(addr uintptr) Block {
	if !Contains(addr) {
		return 0
	}
	size := slotSize(classAt(addr))
	best, bestScore := Block(0), ^uintptr(0)
	for _, b := range [...]Block{Find(addr - size), Find(addr), Find(addr + size), Find(max(addr, firstSlot(classAt(addr))))} {
		if b.State() == Unused {
			continue
		}
		score := max(b.Start(), addr) - min(b.Start()+b.Size(), addr)
		if addr-b.Start() < b.Size() {
			return b
		}
		if b.State() != Live {
			score += regionSize
		}
		if score < bestScore {
			best, bestScore = b, score
		}
	}
	return best
}

// EachLive visits every live block. The caller holds the heap's locks.
func EachLive(visit func(Block)) {
	for class := range uintptr(classCount) {
		for offset := uintptr(0); offset < regions[class].carved; offset += slotSize(class) {
			if b := Block(firstSlot(class) + offset); b.State() == Live {
				visit(b)
			}
		}
	}
}

// Mark is scratch space on a live block for the leak scan; it starts as 0.
//
//go:nosplit
func (b Block) Mark() *uint32 { return (*uint32)(&headerAt(uintptr(b)).freed) }

// retire moves a live block to Freed; of two racing frees only one succeeds.
//
//go:nosplit
func (b Block) retire() bool {
	h := headerAt(uintptr(b))
	layout := h.layout
	return State(layout&stateMask) == Live && sys.CompareAndSwap(&h.layout, layout, layout&^stateMask|uintptr(Freed))
}
