package leak

import (
	"unsafe"

	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/text"
	"github.com/goasan/goasan/shadow"
)

// roots is the writable memory outside both heaps: the data of the program and
// its libraries, thread stacks and thread-local storage, and mappings.
type roots struct {
	ranges, idle  []span
	memory, pages sys.File
}

type span struct {
	lo, hi uintptr
	shared bool
}

// Larger mappings are reservations, such as the race detector's shadow.
const largestRoot = 64 << 30

func openRoots() (r *roots, ok bool) {
	maps, haveMaps := sys.ReadFile("/proc/self/maps")
	memory, haveMemory := sys.Open("/proc/self/mem")
	// Without the page map every page counts as present.
	pages, _ := sys.Open("/proc/self/pagemap")
	r = &roots{memory: memory, pages: pages, idle: make([]span, 0, 1024)}
	for maps != "" {
		var line string
		line, maps, _ = text.Cut(maps, "\n")
		addresses, rest, _ := text.Cut(line, " ")
		from, to, _ := text.Cut(addresses, "-")
		lo, _ := text.Parse(from, 16)
		hi, _ := text.Parse(to, 16)
		isDevice := text.Contains(rest, " /dev/") && !text.Contains(rest, " /dev/zero") && !text.Contains(rest, " /dev/shm/")
		// What is read-only now may have been written earlier, as relocated data is.
		if (text.HasPrefix(rest, "rw") || text.HasPrefix(rest, "r--p")) && !isDevice && hi-lo <= largestRoot && shadow.Covers(lo) && !shadow.InGoHeap(lo) && !heap.Contains(lo) {
			r.ranges = append(r.ranges, span{lo, hi, rest[3] == 's'})
		}
	}
	return r, haveMaps && haveMemory
}

func (r *roots) close() {
	r.memory.Close()
	r.pages.Close()
}

func (r *roots) mark() {
	// The stack of a thread that is not in C holds only the leftovers of earlier calls.
	host.Go.IdleStacks(func(lo, hi uintptr) {
		if len(r.idle) < cap(r.idle) {
			r.idle = append(r.idle, span{lo: lo, hi: hi})
		}
	})
	for _, s := range r.ranges {
		r.markAround(s, r.idle)
	}
}

func (r *roots) markAround(s span, holes []span) {
	for i, hole := range holes {
		if hole.lo < s.hi && s.lo < hole.hi {
			r.markAround(span{s.lo, max(s.lo, hole.lo), s.shared}, holes[i+1:])
			s.lo = min(s.hi, hole.hi)
		}
	}
	r.markPresent(s)
}

// markPresent reads only pages that can have been written, and reads them through
// the kernel, since a C thread may unmap them at any moment.
func (r *roots) markPresent(s span) {
	const batch, presentOrSwapped, asInFile = 512, 3 << 62, 1 << 61
	pageSize := host.Go.PageSize()
	entries := sys.Bytes(shadow.LeakBuffer, batch*8)
	for page := s.lo / pageSize; page*pageSize < s.hi; page += batch {
		known := uintptr(len(r.pages.ReadAt(entries, page*8)) / 8)
		for i := uintptr(0); i < batch && (page+i)*pageSize < s.hi; i++ {
			if entry := *sys.Word(shadow.LeakBuffer + i*8); i < known && (entry&presentOrSwapped == 0 || entry&asInFile != 0 && !s.shared) {
				continue
			}
			lo, hi := sys.AlignUp(max(s.lo, (page+i)*pageSize), 8), min(s.hi, (page+i+1)*pageSize)
			copied := r.memory.ReadAt(sys.Bytes(shadow.LeakBuffer+sys.MaxPage, hi-min(lo, hi)), lo)
			start := uintptr(unsafe.Pointer(unsafe.SliceData(copied)))
			for offset := uintptr(0); offset+8 <= uintptr(len(copied)); offset += 8 {
				// Dead C frames and redzones hold only leftovers.
				if heap.Contains(*sys.Word(start + offset)) && shadow.StateAt(lo+offset).Valid() > 0 {
					markRange(start+offset, start+offset+8)
				}
			}
		}
	}
}
