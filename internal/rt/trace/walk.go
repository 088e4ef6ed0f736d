// Package trace captures call stacks through frame pointers, across Go and C,
// and stores each distinct stack once.
package trace

import (
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/shadow"
)

// Start is where a stack walk begins. The C bridge fills one in too.
// With a fifth field the compiler would copy it through memory, which stalls.
type Start struct {
	FP     uintptr // a frame whose return address is the first entry
	Lo, Hi uintptr // the stack that holds it, or 0 if unknown
	G      uintptr
}

// Here returns the Start whose first entry is the caller's caller. Its
// addresses go stale if the stack grows, so only nosplit code may use it.
//
//go:nosplit
//go:noinline
func Here() Start {
	fp, g := sys.Frame()
	// A goroutine's first two words are the bounds of its stack.
	return Start{FP: *sys.Word(fp), Lo: *sys.Word(g), Hi: *sys.Word(g + 8), G: g}
}

// walk hashes up to limit return addresses, and stores them at out if that is not 0.
//
//go:nosplit
func (s *Start) walk(limit, out uintptr) (hash, n uintptr) {
	fp, hi := s.FP, s.Hi
	// The inner loop makes no call, so that it keeps all in registers.
	for resumed := false; fp != 0 && n < limit; resumed = true {
		var next uintptr
		for end := max(hi, 15) - 15; ; fp = next {
			pc := *sys.Word(fp + 8)
			hash = (hash<<23 | hash>>41 ^ pc) * 0x9e3779b97f4a7c15
			if out != 0 {
				*sys.Word(out + n*8) = pc
			}
			if n, next = n+1, *sys.Word(fp); n == limit || next <= fp || next >= end || next%8 != 0 {
				break
			}
		}
		if n == limit || next == 0 && shadow.InGoHeap(fp) {
			break
		}
		fp, hi = s.crossStacks(fp, next, resumed)
	}
	return hash, n
}

// crossStacks follows a frame pointer that leaves its stack: from a callback
// into C, or from C into Go. C built without frame pointers breaks the chain;
// the walk then resumes at the Go function that made the call.
//
//go:nosplit
//go:noinline
func (s *Start) crossStacks(fp, next uintptr, resumed bool) (frame, hi uintptr) {
	if s.G == 0 || host.Go.Stacks == nil {
		return 0, 0
	}
	stacks := host.Go.Stacks(s.G)
	switch fromGo := stacks.Lo <= fp && fp < stacks.Hi; {
	case fromGo && next%8 == 0 && stacks.SystemLo <= next && next+16 <= stacks.SystemHi:
		return next, stacks.SystemHi
	case fromGo:
		return 0, 0
	case !resumed && stacks.CallFP != 0:
		return stacks.CallFP, stacks.Hi
	case next%8 == 0 && stacks.Lo <= next && next+16 <= stacks.Hi:
		return next, stacks.Hi
	}
	return 0, 0
}
