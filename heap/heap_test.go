package heap_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/rttest"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/shadow"
)

func TestMain(m *testing.M) { rttest.Main(m) }

var nobody heap.Caller

type block struct {
	addr, size uintptr
	fill       byte
}

func (b block) check(t *testing.T, size uintptr) {
	t.Helper()
	if bytes.Count(sys.Bytes(b.addr, size), []byte{b.fill}) != int(size) {
		t.Fatalf("the first %d bytes of the block at %#x are not all %#x", size, b.addr, b.fill)
	}
	for i := uintptr(1); i <= 16; i++ {
		if shadow.Addressable(b.addr-i, 1) || shadow.Addressable(b.addr+b.size+i-1, 1) {
			t.Fatalf("the %d-byte block at %#x has no redzone at distance %d", b.size, b.addr, i)
		}
	}
	if found := heap.Find(b.addr + b.size/2); !shadow.Clean(b.addr, b.size) || found.Start() != b.addr || found.Size() != b.size {
		t.Fatalf("the %d-byte block at %#x is not addressable, or is found as %d bytes at %#x", b.size, b.addr, found.Size(), found.Start())
	}
}

func TestAgainstAModel(t *testing.T) {
	heap.Init()
	r := rand.New(rand.NewPCG(1, 2))
	var live [300]block
	for step := range 30000 {
		b := &live[r.IntN(len(live))]
		size, old := uintptr(r.IntN(1<<r.IntN(18+step%100/99*4))), *b
		if old.addr != 0 {
			old.check(t, old.size)
		}
		if old.addr != 0 && size > 0 && step%3 == 0 {
			b.addr, _ = heap.Reallocate(old.addr, size, nobody)
			b.size = size
			b.check(t, min(size, old.size))
		} else if misuse := heap.Free(old.addr, heap.Malloc, nobody); misuse != heap.NoMisuse {
			t.Fatalf("freeing %#x: misuse %d", old.addr, misuse)
		} else if align := uintptr(1) << r.IntN(14); step%2 == 0 {
			*b = block{heap.Allocate(size, align, heap.Malloc, nobody), size, 0xbe}
			if b.check(t, min(size, 4096)); b.addr%max(align, 16) != 0 {
				t.Fatalf("%#x is not aligned to %d", b.addr, align)
			}
		} else {
			*b = block{heap.AllocateZeroed(1, size, nobody), size, 0}
			b.check(t, size)
		}
		if old.addr != 0 && (shadow.StateAt(old.addr) != shadow.HeapFreed || heap.Free(old.addr, heap.Malloc, nobody) != heap.DoubleFree) {
			t.Fatalf("the block at %#x is not known to be freed", old.addr)
		}
		b.fill = byte(step)
		sys.Fill(b.addr, b.size, b.fill)
	}
}

func TestQuarantineDelaysReuseAndIsBounded(t *testing.T) {
	heap.Init()
	const size, slot = 1000, 1280
	quota := int(options.Current.QuarantineSizeMB << 20)
	freedAt := map[uintptr]int{}
	for step := range 4 * quota / slot {
		addr := heap.Allocate(size, 0, heap.Malloc, nobody)
		if when, reused := freedAt[addr]; reused && (step-when)*slot < quota {
			t.Fatalf("a slot came back after only %d bytes", (step-when)*slot)
		}
		heap.Free(addr, heap.Malloc, nobody)
		freedAt[addr] = step
	}
	if len(freedAt)*slot > quota+quota/3 {
		t.Errorf("%d bytes of slots were used for a quarantine of %d", len(freedAt)*slot, quota)
	}
}

func TestSlotsAreReusedInOrderOfAddress(t *testing.T) {
	heap.Init()
	const size, steps = 200, 1_000_000
	r := rand.New(rand.NewPCG(3, 4))
	var live [10000]uintptr
	var last, highest uintptr
	reused, turns := 0, 0
	for range steps {
		addr := heap.Allocate(size, 0, heap.Malloc, nobody)
		if addr < highest {
			reused++
		}
		if addr < last {
			turns++
		}
		last, highest = addr, max(highest, addr)
		old := &live[r.IntN(len(live))]
		heap.Free(*old, heap.Malloc, nobody)
		*old = addr
	}
	if reused < steps/2 || turns > 100 {
		t.Errorf("of %d blocks freed in no order, %d were reused, and the address fell %d times", steps, reused, turns)
	}
}

func TestMisuseChangesNothing(t *testing.T) {
	heap.Init()
	addr := heap.Allocate(64, 0, heap.NewArray, nobody)
	for _, c := range []struct {
		addr   uintptr
		family heap.Family
		want   heap.Misuse
	}{
		{addr + 16, heap.NewArray, heap.BadFree}, {0x1000, heap.Malloc, heap.BadFree}, {heap.End - 16, heap.Malloc, heap.BadFree},
		{addr, heap.New, heap.WrongFamily}, {addr, heap.NewArray, heap.NoMisuse}, {addr, heap.NewArray, heap.DoubleFree},
	} {
		if got := heap.Free(c.addr, c.family, nobody); got != c.want {
			t.Errorf("Free(%#x, %d) = %d, want %d", c.addr, c.family, got, c.want)
		}
	}
	if heap.Allocate(heap.MaxSize+1, 0, heap.Malloc, nobody) != 0 || heap.AllocateZeroed(1<<33, 1<<33, nobody) != 0 {
		t.Error("an impossible size was allocated")
	}
}

func TestThreadsFreeEachOthersBlocks(t *testing.T) {
	heap.Init()
	var shared [64]atomic.Uintptr
	var wg sync.WaitGroup
	for thread := range uintptr(8) {
		wg.Go(func() {
			r, by := rand.New(rand.NewPCG(uint64(thread), 0)), heap.Caller{Cache: heap.SharedCache(thread % 3)}
			if thread >= 6 {
				by.Cache = heap.OwnedCache(thread)
			}
			for range 100000 {
				addr := heap.Allocate(8+uintptr(r.IntN(900)), 0, heap.Malloc, by)
				*sys.Word(addr) = addr
				if old := shared[r.IntN(len(shared))].Swap(addr); old != 0 && (*sys.Word(old) != old || heap.Free(old, heap.Malloc, by) != heap.NoMisuse) {
					t.Errorf("the block at %#x had two owners", old)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestBigBlocksShareTheirPagesButNotTheirAddresses(t *testing.T) {
	heap.Init()
	const size, rounds = 3 << 20, 8
	page := sys.Syscall(sys.SysMmap, 0, sys.MaxPage, sys.ProtReadWrite, sys.MapPrivateAnon, ^uintptr(0), 0)
	if sys.Errno(sys.Syscall(sys.SysMremap, page, sys.MaxPage, sys.MaxPage, sys.RemapMayMove|sys.RemapDontUnmap, 0, 0)) != 0 {
		t.Skip("needs Linux 5.7")
	}
	var freed []uintptr
	for round := range rounds {
		b := block{heap.Allocate(size, 0, heap.Malloc, nobody), size, byte(round + 1)}
		if slices.Contains(freed, b.addr) {
			t.Fatalf("%#x came back at once", b.addr)
		}
		if middle := *sys.Byte(b.addr + size/2); round > 0 && middle != byte(round) {
			t.Errorf("round %d did not get the pages of the one before: it found %#x", round, middle)
		}
		sys.Fill(b.addr, size, b.fill)
		b.check(t, size)
		heap.Free(b.addr, heap.Malloc, nobody)
		freed = append(freed, b.addr)
	}
	for _, addr := range freed {
		if b := heap.Find(addr + size/2); b.State() != heap.Freed || b.Start() != addr || shadow.Addressable(addr+size/2, 1) {
			t.Errorf("the block at %#x is not known to be freed", addr)
		}
	}
}
