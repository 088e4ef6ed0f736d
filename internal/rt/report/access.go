package report

import (
	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/text"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

// Access is a read or write that touches memory it must not.
type Access struct {
	Addr, Size uintptr
	Site       shadow.Site
	Bad        uintptr      // the first byte that is wrong
	Reason     shadow.State // its state at the time
	Stack      trace.ID
}

// Judge reports whether the access is an error, and if so fills in Bad and
// Reason. [liveLo, liveHi) is the part of the goroutine's stack that is in use.
//
//go:nosplit
func (a *Access) Judge(liveLo, liveHi uintptr) bool {
	stop := shadow.State(0)
	if a.Site&shadow.Write != 0 {
		stop = shadow.StringBytes
	}
	for done := uintptr(0); ; {
		if done += shadow.Prefix(a.Addr+done, a.Size-done, stop); done == a.Size {
			return false
		}
		a.Bad = a.Addr + done
		state := shadow.StateAt(a.Bad)
		switch {
		case state == shadow.GoStackReturned && liveLo <= a.Bad && a.Bad < liveHi:
			memory.ClearStale(a.Bad)
		case state == shadow.Container && !options.Current.DetectContainerOverflow:
			done++
		case a.Bad%shadow.Granule < state.Valid():
			a.Reason = shadow.StringBytes
			return true
		default:
			a.Reason = shadow.Reason(a.Bad)
			return a.Reason != shadow.Container || options.Current.DetectContainerOverflow
		}
	}
}

// BadAccess is the end of the slow path for Go code.
//
//go:nosplit
func BadAccess(addr, size uintptr, site shadow.Site, callerSP uintptr) {
	start := trace.Here()
	a := Access{Addr: addr, Size: size, Site: site}
	switch {
	case a.Judge(callerSP, start.Hi):
	case site&shadow.Aligned != 0 && addr%shadow.Granule != 0:
		a.Bad = addr
	case memory.IsLent(addr):
		a.Stack = start.CaptureAll()
		checkLoan(a)
		return
	default:
		return
	}
	a.Stack = start.CaptureAll()
	emitFromStack(a, start.Lo, start.Hi)
}

// emitFromStack takes a copy, so that only an error pays for its escape.
//
//go:noinline
func emitFromStack(a Access, lo, hi uintptr) {
	OnSteadyStack(lo, hi, func(follow func(uintptr) uintptr) {
		a.Addr, a.Bad = follow(a.Addr), follow(a.Bad)
		a.Emit()
	})
}

// OnSteadyStack calls run with the right to report, on a stack that will not
// move. follow updates an address that was taken when the stack was [lo, hi).
func OnSteadyStack(lo, hi uintptr, run func(follow func(uintptr) uintptr)) {
	host.Go.Exclusive(func() {
		growStack(0)
		now := trace.Here().Hi
		run(func(addr uintptr) uintptr {
			if lo <= addr && addr < hi {
				return addr - hi + now
			}
			return addr
		})
	})
}

//go:noinline
func growStack(i int) byte {
	var room [48 << 10]byte
	room[len(room)-1-i] = 1
	return room[i]
}

func (a *Access) finding() *Finding {
	return &Finding{Action: accessAction(a.Size, a.Site), Address: a.Addr, Site: a.Site, Stack: a.Stack.PCs()}
}

// Emit reports an access that Judge has found wrong. The caller is exclusive.
func (a *Access) Emit() {
	if a.Addr == reportedByBounds {
		reportedByBounds = 0
		return
	}
	f := a.finding()
	if a.Reason == 0 && a.Site&shadow.Aligned != 0 {
		f.Kind = "misaligned-pointer"
		f.Where = text.Hex(a.Addr) + " is not a multiple of 8, but the type that is accessed holds pointers"
		f.Hint = "The collector only sees pointers at aligned addresses. Align the memory, or keep pointers out of it."
	} else {
		f.describe(a.Bad, a.Reason)
	}
	f.Emit()
}

//go:noinline
func checkLoan(a Access) {
	loan := memory.LoanAt(a.Addr)
	if a.Site&shadow.Write == 0 && !loan.Changed(a.Addr, a.Size) {
		return
	}
	f := a.finding()
	f.Kind = "write-to-string"
	const shown = 60
	was, now := sys.String(loan.Copy, min(loan.Size, shown)), sys.String(uintptr(loan.Source), min(loan.Size, shown))
	f.Where = "the " + text.Decimal(loan.Size) + "-byte zero-copy string was " + text.Quote(was) +
		" when it was made, and its buffer now holds " + text.Quote(now)
	f.relate("the string was made here", loan.Made.PCs())
	f.Hint = "The string shares a buffer that has been reused. Copy it with strings.Clone before keeping it."
	host.Go.Exclusive(f.Emit)
}

// Misuse is a call of free, realloc or delete that must not happen.
type Misuse struct {
	Addr   uintptr
	What   heap.Misuse
	Family heap.Family
	Stack  trace.ID
}

// Emit reports the misuse. The caller is exclusive.
func (m *Misuse) Emit() {
	allocators := [...]string{"malloc", "operator new", "operator new[]", ""}
	releasers := [...]string{"free", "operator delete", "operator delete[]", ""}
	f := &Finding{Action: releasers[m.Family], Address: m.Addr, Stack: m.Stack.PCs()}
	f.describe(m.Addr, shadow.StateAt(min(m.Addr, shadow.AddressLimit-1)))
	switch m.What {
	case heap.DoubleFree:
		f.Kind = "double-free"
	case heap.WrongFamily:
		f.Kind = "alloc-dealloc-mismatch"
		f.Action += " of a block from " + allocators[heap.Find(m.Addr).Family()]
	default:
		f.Kind = "bad-free"
		f.Hint = "Only an address that malloc, C.CString or the like returned may be freed."
	}
	f.Emit()
}

// PoolDoubleFree reports a second poisoner.Freed of one block.
func PoolDoubleFree(addr uintptr, stack trace.ID) {
	host.Go.Exclusive(func() {
		f := &Finding{Action: "poisoner.Freed", Address: addr, Stack: stack.PCs()}
		f.describe(addr, shadow.PoolFreed)
		f.Kind = "double-free"
		f.Emit()
	})
}

// Overlap reports a copy between overlapping ranges. The caller is exclusive.
func Overlap(to, from, size uintptr, stack trace.ID) {
	f := &Finding{Action: "copy of " + text.Count(size, "byte") + " from " + text.Hex(from) + " to an overlapping range", Address: to, Stack: stack.PCs()}
	f.describe(to, 0)
	f.Kind, f.Hint = "memcpy-param-overlap", "Use memmove when the ranges may overlap."
	f.Emit()
}
