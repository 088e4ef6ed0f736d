package memory

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/shadow"
)

// StackMade clears a goroutine stack before use.
func StackMade(lo, size uintptr) { shadow.Unpoison(lo, size) }

// StackFreed poisons a stack that has moved or whose goroutine has ended.
func StackFreed(lo, size uintptr) {
	const most = 16 << 20
	kept := min(size, most)
	shadow.Poison(lo+size-kept, kept, shadow.GoStackFreed)
}

// StackCopied moves the redzones along with the top size bytes of a stack.
func StackCopied(oldHi, newHi, size uintptr) { shadow.Copy(newHi-size, oldHi-size, size) }

// CUnwound clears the redzones of C frames that a Go panic has skipped.
func CUnwound(lo, sp uintptr) {
	if lo = sys.AlignUp(lo, shadow.Granule); lo < sp {
		shadow.Unpoison(lo, (sp-lo)&^(shadow.Granule-1))
	}
}

// Variable describes a local or a global.
type Variable struct {
	Start, Size uintptr
	Label       string // its name and declaration
}

// Pad is the redzone after a guarded local. Its far end describes the local, in
// plain words so that padding never gives a type pointers.
type Pad struct {
	_         [2]uintptr
	label     uintptr
	labelSize uint32
	size      uint32
}

// Local is a guarded local, as its function remembers it. Since stacks move,
// the address is kept as an offset from this record, which is in the same frame.
type Local struct {
	offset       uintptr
	size, extent uint32
	label        uintptr
	labelSize    uintptr
}

// returned remembers recent locals by address, for the name in a report: a dead
// frame is overwritten too soon to hold it. Races here can only lose a name.
var returned [1024]struct{ start, size, label, labelSize, check uintptr }

// Enter poisons the padding after a local of size bytes. label must be a constant.
//
//go:nosplit
//go:noinline
func (l *Local) Enter(variable unsafe.Pointer, size uintptr, pad *Pad, label string) {
	start, end := uintptr(variable), uintptr(unsafe.Pointer(pad))+unsafe.Sizeof(*pad)
	pad.label, pad.labelSize, pad.size = uintptr(unsafe.Pointer(unsafe.StringData(label))), uint32(len(label)), uint32(size)
	if _, g := sys.Frame(); start < *sys.Word(g) || *sys.Word(g + 8) <= start {
		// The variable escaped: it is a heap object that ends early.
		shadow.Guard(start, size, end, shadow.GoStackRedzone)
		return
	}
	l.offset, l.size, l.extent = start-uintptr(unsafe.Pointer(l)), uint32(size), uint32(end-start)
	l.label, l.labelSize = pad.label, uintptr(len(label))
	shadow.Carve(start, size, end, shadow.GoStackRedzone)
}

// Leave marks the local as returned. A later frame over the same bytes clears
// the mark on its first access; see ClearStale.
//
//go:nosplit
func (l *Local) Leave() {
	if l.extent == 0 {
		return
	}
	start := uintptr(unsafe.Pointer(l)) + l.offset
	shadow.Poison(start, uintptr(l.extent), shadow.GoStackReturned)
	r := &returned[start/32%uintptr(len(returned))]
	r.start, r.size, r.label, r.labelSize, r.check = start, uintptr(l.size), l.label, l.labelSize, l.label^l.labelSize<<40
}

// ClearStale clears the marks of returned locals from addr up, for memory that
// has become part of a live frame again.
//
//go:nosplit
func ClearStale(addr uintptr) {
	for ; shadow.StateAt(addr) == shadow.GoStackReturned; addr += shadow.Granule {
		*sys.Byte(shadow.Of(addr)) = 0
	}
}

// PaddedLocal returns the live local whose redzone holds addr.
func PaddedLocal(addr uintptr) (Variable, bool) {
	end := addr&^(shadow.Granule-1) + shadow.Granule
	for shadow.StateAt(end) == shadow.GoStackRedzone {
		end += shadow.Granule
	}
	padStart := end - unsafe.Sizeof(Pad{})
	pad := sys.At[Pad](padStart)
	size := uintptr(pad.size)
	return Variable{padStart - sys.AlignUp(size, shadow.Granule), size, constantString(pad.label, uintptr(pad.labelSize))},
		shadow.StateAt(padStart) == shadow.GoStackRedzone
}

// ReturnedLocal returns the local that was at addr, if it is still remembered.
func ReturnedLocal(addr uintptr) (found Variable, ok bool) {
	for _, r := range &returned {
		if addr-r.start < r.size+unsafe.Sizeof(Pad{}) && r.check == r.label^r.labelSize<<40 && r.start > found.Start {
			found, ok = Variable{r.start, r.size, constantString(r.label, r.labelSize)}, true
		}
	}
	return found, ok
}
