// Package mapping follows mmap, munmap and mremap.
//
// An unmapped range stays reserved and inaccessible for a while, so a stale
// pointer faults instead of landing in a new mapping. That needs no shadow, and
// so no time or memory in proportion to the mapping's size.
package mapping

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

// Range is a mapping as it was made, or a part as it was removed.
type Range struct {
	Start, Size uintptr
	Stack       trace.ID
	serial      uint32 // how many mappings were made before this event
}

const (
	logEntries   = 1 << 18
	heldRanges   = 1024
	maxHeldBytes = 4 << 40
)

var (
	// Lock guards this package; it must be held across fork.
	Lock sys.Lock

	made      uint32
	held      [heldRanges]Range // a ring; Size is 0 in a vacant entry
	heldNext  uintptr
	heldBytes uintptr
)

//go:nosplit
func logEntry(serial uint32) *Range {
	return (*Range)(unsafe.Add(nil, shadow.MappingLog+uintptr(serial%logEntries)*unsafe.Sizeof(Range{})))
}

// Map is mmap. With exact set, the bytes between length and the end of the page are poisoned.
//
//go:nosplit
func Map(args *[6]uintptr, exact bool, stack trace.ID) uintptr {
	hint, length := args[0], args[1]
	if hint != 0 {
		Lock.Acquire()
		release(hint, length)
		Lock.Release()
	}
	addr := sys.Syscall(sys.SysMmap, hint, length, args[2], args[3], args[4], args[5])
	if sys.Errno(addr) == 0 {
		Lock.Acquire()
		record(addr, length, exact, stack)
		Lock.Release()
	}
	return addr
}

// Unmap is munmap.
//
//go:nosplit
func Unmap(addr, length uintptr, stack trace.ID) (result uintptr) {
	size := sys.AlignUp(length, sys.PageSize)
	Lock.Acquire()
	release(addr, size)
	if addr == 0 || !hold(addr, size, sys.MapFixed, stack) {
		result = sys.Syscall(sys.SysMunmap, addr, length, 0, 0, 0, 0)
	}
	Lock.Release()
	return result
}

// Remap is mremap.
//
//go:nosplit
func Remap(args *[6]uintptr, exact bool, stack trace.ID) uintptr {
	old, flags := args[0], args[3]
	oldSize, size := sys.AlignUp(args[1], sys.PageSize), sys.AlignUp(args[2], sys.PageSize)
	Lock.Acquire()
	if size > oldSize {
		release(old+oldSize, size-oldSize)
	}
	if flags&sys.RemapFixed != 0 {
		release(args[4], size)
	}
	addr := sys.Syscall(sys.SysMremap, old, args[1], args[2], flags, args[4], 0)
	if sys.Errno(addr) == 0 {
		if addr != old && flags&sys.RemapDontUnmap == 0 {
			hold(old, oldSize, sys.MapFixedNoReplace, stack)
		} else if size < oldSize {
			hold(old+size, oldSize-size, sys.MapFixedNoReplace, stack)
		}
		record(addr, args[2], exact, stack)
	}
	Lock.Release()
	return addr
}

//go:nosplit
func record(addr, length uintptr, exact bool, stack trace.ID) {
	*logEntry(made) = Range{addr, length, stack, made}
	made++
	if size := sys.AlignUp(length, sys.PageSize); addr+size <= shadow.AddressLimit {
		shadow.Release(addr, size)
		if exact {
			shadow.Guard(addr, length, addr+size, shadow.MappingTail)
		}
	}
}

// hold replaces a range with an inaccessible reservation.
//
//go:nosplit
func hold(addr, size, placement uintptr, stack trace.ID) bool {
	if addr+size > shadow.AddressLimit || sys.MapAnon(addr, size, sys.ProtNone, placement|sys.MapNoReserve) != 0 {
		return false
	}
	shadow.Release(addr, size)
	for i := uintptr(0); i == 0 || i < heldRanges && heldBytes+size > maxHeldBytes; i++ {
		drop(&held[(heldNext+i)%heldRanges])
	}
	held[heldNext%heldRanges] = Range{addr, size, stack, made}
	heldNext++
	heldBytes += size
	return true
}

// release gives up the reservations that overlap a range the program asks for.
//
//go:nosplit
func release(addr, size uintptr) {
	for i := range min(heldNext, heldRanges) {
		if r := &held[i%heldRanges]; r.Start < addr+size && addr < r.Start+r.Size {
			drop(r)
		}
	}
}

//go:nosplit
func drop(r *Range) {
	if r.Size != 0 {
		sys.Syscall(sys.SysMunmap, r.Start, r.Size, 0, 0, 0, 0)
		heldBytes -= r.Size
		r.Start, r.Size = 0, 0
	}
}

// Unmapped returns the reserved range that holds addr. It takes no lock, so a
// signal handler may call it.
//
//go:nosplit
func Unmapped(addr uintptr) (Range, bool) {
	for i := range min(heldNext, heldRanges) {
		if r := &held[i%heldRanges]; addr-r.Start < r.Size {
			return *r, true
		}
	}
	return Range{}, false
}

// Latest returns the newest mapping whose pages hold addr.
func Latest(addr uintptr) (Range, bool) { return Range{serial: made}.Mapped(addr) }

// Mapped returns the mapping that held addr when r was removed.
func (r Range) Mapped(addr uintptr) (Range, bool) {
	for serial := r.serial; serial != 0 && made-serial < logEntries; serial-- {
		if m := *logEntry(serial - 1); addr-m.Start < sys.AlignUp(m.Size, sys.PageSize) {
			return m, true
		}
	}
	return Range{}, false
}
