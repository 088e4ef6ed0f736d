// Package leak finds the C blocks that nothing live can reach at exit.
package leak

import (
	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/report"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

// Marks of a live block.
const (
	unreached = iota
	reached
	indirect // reached only from a leaked block
	// Ignored is for blocks that the program has declared not to be leaks.
	Ignored
)

// SaveRegisters is a C function that copies the registers of the other threads
// into C globals, or 0 without C.
var SaveRegisters uintptr

// The scan runs with the heap locked and the world stopped, so its work list
// lives outside both heaps.
var pending uintptr

func pendingEntry(i uintptr) *uintptr { return sys.Word(shadow.LeakWorkList + i*8) }

// Check reports leaks. Only the stack above callerSP is the program's.
func Check(callerSP uintptr) (found bool) {
	_, g := sys.Frame()
	depth := *sys.Word(g + 8) - callerSP
	// Most programs pass on C's own roots, and so never pay for a collection.
	if len(scan(nil)) == 0 {
		return false
	}
	host.Go.CollectQuietly()
	goRoots := func() { host.Go.LiveMemory(depth, markRange) }
	if len(scan(goRoots)) == 0 {
		return false
	}
	host.Go.CallC(SaveRegisters, 0)
	groups := scan(goRoots)
	host.Go.Exclusive(func() {
		for _, g := range groups {
			report.Leak(g.blocks, g.bytes, g.direct, g.stack.PCs())
		}
	})
	return len(groups) > 0
}

// group is the leaked blocks that share an allocation stack.
type group struct {
	stack         trace.ID
	direct        bool
	blocks, bytes uintptr
}

func (g group) before(other group) bool {
	if g.direct != other.direct {
		return g.direct
	}
	return g.bytes > other.bytes
}

// scan marks from C's roots and from goRoots, and returns what is left, largest first.
func scan(goRoots func()) []group {
	roots, ok := openRoots()
	if !ok {
		sys.Write(2, "goasan: leaks were not checked: /proc/self is not readable\n")
		return nil
	}
	defer roots.close()
	leaked := uintptr(0)
	host.Go.StopTheWorld(func() {
		heap.LockAll()
		markAs = reached
		heap.EachLive(func(b heap.Block) {
			if *b.Mark() == Ignored {
				push(b)
			} else {
				*b.Mark() = unreached
			}
		})
		roots.mark()
		if goRoots != nil {
			goRoots()
		}
		drain(0)
		leaked = listLeaks()
		heap.UnlockAll()
	})
	return groupLeaks(leaked)
}

// listLeaks tells direct leaks from indirect ones, and leaves them all in the work list.
func listLeaks() (count uintptr) {
	markAs = indirect
	heap.EachLive(func(b heap.Block) {
		if *b.Mark() == unreached {
			push(b)
			drain(b)
		}
	})
	heap.EachLive(func(b heap.Block) {
		if *b.Mark() == unreached || *b.Mark() == indirect {
			*pendingEntry(count) = uintptr(b)
			count++
		}
	})
	return count
}

func groupLeaks(count uintptr) (groups []group) {
	index := map[group]int{}
	for i := range count {
		b := heap.Block(*pendingEntry(i))
		allocated, _ := b.Stacks()
		key := group{stack: allocated, direct: *b.Mark() == unreached}
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, key)
		}
		groups[index[key]].blocks++
		groups[index[key]].bytes += b.Size()
	}
	for i := range groups {
		for j := i; j > 0 && groups[j].before(groups[j-1]); j-- {
			groups[j], groups[j-1] = groups[j-1], groups[j]
		}
	}
	return groups
}

var markAs uint32

func push(b heap.Block) {
	*pendingEntry(pending) = uintptr(b)
	pending++
}

// drain marks all that the work list reaches. A cycle back to origin leaves it a direct leak.
func drain(origin heap.Block) {
	for pending > 0 {
		pending--
		b := heap.Block(*pendingEntry(pending))
		if origin != 0 {
			*origin.Mark() = indirect
		}
		markRange(b.Start(), b.Start()+b.Size())
	}
	if origin != 0 {
		*origin.Mark() = unreached
	}
}

// markRange treats every aligned word as a possible pointer into a block, or just past its end.
func markRange(lo, hi uintptr) {
	for at := sys.AlignUp(lo, 8); at+8 <= hi; at += 8 {
		word := *sys.Word(at)
		if !heap.Contains(word) {
			continue
		}
		if b := heap.Find(word - 1); b.State() == heap.Live && word-b.Start() <= b.Size() && *b.Mark() == unreached {
			*b.Mark() = markAs
			push(b)
		}
	}
}
