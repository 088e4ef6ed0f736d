// Package provoke makes the collector and a stack move strike inside the
// windows where a lifetime bug would need them to. It does only what the Go
// runtime may do at the same point, so a correct program cannot tell.
package provoke

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

const (
	// A window is provoked on its first executions, then on every power of four.
	firstExecutions = 3
	// With more to scan than this, a collection is too slow for anything but the first.
	largeHeap = 64 << 20
	counters  = 1 << 18
)

// Callers says for how many of its call paths a window is provoked once more,
// since the callers decide whether the owner is dead.
type Callers struct{ frames, paths uintptr }

// Near suits the many windows that may have no owner to lose.
//
//go:nosplit
func Near() Callers { return Callers{frames: 4, paths: 24} }

// Far suits the few that hold Go memory by a number, whose owner is often many calls away.
//
//go:nosplit
func Far() Callers { return Callers{frames: 32, paths: 256} }

// Move is a stack that was left behind on purpose.
type Move struct {
	Lo, Hi uintptr
	Stack  trace.ID
}

var (
	// Enabled is set when the program was built with -provoke.
	Enabled bool

	pid            uintptr
	lastCollection uintptr
	moves          [64]Move
	moveCount      uintptr
	hidden         [4096]struct{ addr, stack, serial uintptr }
	hiddenCount    uintptr
)

// Start notes which process this is: the child of a raw fork has no collector.
func Start() { pid = sys.Pid() }

// Due counts an execution of the window that called the caller, and reports
// whether to strike in it.
//
//go:nosplit
//go:noinline
func Due(callers Callers) (due, first bool) {
	at := trace.Here()
	// cgo's wrapper is one frame more between the window and its callers.
	const windowFrames = 2
	window := counterFor(at, windowFrames)
	window.executions++
	n := window.executions
	if window.paths < callers.paths {
		if path := counterFor(at, callers.frames); !path.isKnownPath {
			path.isKnownPath, due = true, true
			window.paths++
		}
	}
	return due || n <= firstExecutions || n&(n-1) == 0 && n&0x5555555555555555 != 0, n == 1
}

// Sampled is Due for work that is cheap but never undone: it picks the first
// executions, then ever fewer, about 64 in each doubling.
//
//go:nosplit
//go:noinline
func Sampled() bool {
	const frames = 3
	c := counterFor(trace.Here(), frames)
	c.executions++
	n, stride := c.executions, uintptr(1)
	for stride*128 <= n {
		stride *= 2
	}
	return n%stride == 0 && host.Go.CanProvoke()
}

// Threads race on a counter, which at worst shifts the sample.
type counter struct {
	executions, paths uintptr
	isKnownPath       bool
}

//go:nosplit
func counterFor(at trace.Start, frames uintptr) *counter {
	at.FP = *sys.Word(at.FP)
	return (*counter)(unsafe.Add(nil, shadow.ProvokeCounts+at.Hash(frames)>>32%counters*unsafe.Sizeof(counter{})))
}

// Strike moves the stack, collects, and lets finalizers and cleanups finish.
func Strike(first bool) {
	Enabled = true
	if !host.Go.CanProvoke() || sys.Pid() != pid {
		return
	}
	stack := trace.Capture()
	if lo, hi := host.Go.MoveStack(); hi != 0 {
		moves[sys.Add(&moveCount, 1)%uintptr(len(moves))] = Move{lo, hi, stack}
	}
	if first || host.Go.ScanCost() < largeHeap {
		sys.Store(&lastCollection, uintptr(stack))
		host.Go.Collect()
	}
}

// LastCollection returns where the latest collection was provoked.
func LastCollection() trace.ID { return trace.ID(sys.Load(&lastCollection)) }

// MoveOf returns the provoked move that left addr behind.
func MoveOf(addr uintptr) (Move, bool) {
	for i := range uintptr(len(moves)) {
		if m := moves[(moveCount-i)%uintptr(len(moves))]; m.Lo <= addr && addr < m.Hi {
			return m, true
		}
	}
	return Move{}, false
}

// Hide notes, for reports only, that an address of Go memory is becoming a number.
//
//go:nosplit
//go:noinline
func Hide(addr uintptr) {
	if !shadow.InGoHeap(addr) {
		return
	}
	start := trace.Here()
	hiddenCount++
	h := &hidden[addr/8%uintptr(len(hidden))]
	h.addr, h.stack, h.serial = addr, uintptr(start.CaptureTop(2)), hiddenCount
}

// HiddenAt returns where an address in the range last became a number.
func HiddenAt(start, size uintptr) (stack trace.ID) {
	latest := uintptr(0)
	for _, h := range &hidden {
		if h.addr-start < size && h.serial > latest {
			stack, latest = trace.ID(h.stack), h.serial
		}
	}
	return stack
}
