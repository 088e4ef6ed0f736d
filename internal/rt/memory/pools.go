package memory

import (
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

// PoolBlock is a block that the program declared through package poisoner.
type PoolBlock struct {
	Start, Size      uintptr
	Allocated, Freed trace.ID
	serial           uintptr
}

// Blocks are kept by address, each overwriting any earlier one in its place:
// within 32 MiB no two collide, and a collision only loses stacks from a report.
const poolEntries = 1 << 22

var poolSerial uintptr

func poolEntry(addr uintptr) *PoolBlock {
	return sys.At[PoolBlock](shadow.PoolBlocks + addr/shadow.Granule%poolEntries*32)
}

// PoolAllocated records a block and makes it addressable.
func PoolAllocated(addr, size uintptr, stack trace.ID) {
	shadow.UnpoisonRegion(addr, size)
	*poolEntry(addr) = PoolBlock{addr, size, stack, 0, sys.Add(&poolSerial, 1)}
}

// PoolFreed poisons a block. It returns false if the block was freed already.
func PoolFreed(addr, size uintptr, stack trace.ID) bool {
	b := poolEntry(addr)
	if b.Start != addr {
		*b = PoolBlock{Start: addr}
	} else if b.Freed != 0 && size > 0 && shadow.StateAt(addr) == shadow.PoolFreed {
		return false
	}
	b.Size, b.Freed, b.serial = size, stack, sys.Add(&poolSerial, 1)
	shadow.PoisonRegion(addr, size, shadow.PoolFreed)
	return true
}

// PoolBlockNear returns the latest declared block that holds addr or, failing
// that, the live one that ends just before it.
func PoolBlockNear(addr uintptr) (found PoolBlock, ok bool) {
	const reach = 256
	if poolSerial == 0 {
		return found, false
	}
	holds := func(b PoolBlock) bool { return addr-b.Start < b.Size }
	for i := range uintptr(poolEntries) {
		b := *poolEntry(i * shadow.Granule)
		switch {
		case b.serial == 0 || addr-b.Start >= b.Size+reach:
		case holds(b) && (b.Freed != 0) == (shadow.Reason(addr) == shadow.PoolFreed):
			if !ok || !holds(found) || b.serial > found.serial {
				found, ok = b, true
			}
		case !holds(b) && b.Freed == 0 && !holds(found) && b.Start > found.Start:
			found, ok = b, true
		}
	}
	return found, ok
}
