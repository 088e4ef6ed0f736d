package shadow_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/rttest"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/shadow"
)

func TestMain(m *testing.M) { rttest.Main(m) }

// Only a scan looks at the memory here, and not just at its shadow.
const base, span = 0x6800 << 32, 4096

// carveAtRandom lays objects and redzones over the span, and returns which bytes are valid.
func carveAtRandom(r *rand.Rand) (valid []bool) {
	valid = make([]bool, span+128)
	shadow.Poison(base, uintptr(len(valid)), shadow.HeapRedzone)
	for at := 0; at < span-400; {
		size := r.IntN(1 << r.IntN(9))
		end := (at+size+7)&^7 + 8*(1+r.IntN(3))
		shadow.Carve(base+uintptr(at), uintptr(size), base+uintptr(end), shadow.HeapRedzone)
		for i := range size {
			valid[at+i] = true
		}
		at = end
	}
	return valid
}

func TestRangesMatchAModel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		valid := carveAtRandom(r)
		for range 1000 {
			at, size := r.IntN(span-400), r.IntN(1<<r.IntN(9))
			want := slices.Index(append(slices.Clone(valid[at:at+size]), false), false)
			addr := base + uintptr(at)
			if got := shadow.Prefix(addr, uintptr(size), 0); got != uintptr(want) {
				t.Fatalf("Prefix(+%d, %d) = %d, want %d", at, size, got, want)
			}
			if got := shadow.Clean(addr, uintptr(size)); got != (want == size) {
				t.Fatalf("Clean(+%d, %d) = %v with %d valid bytes", at, size, got, want)
			}
		}
	}
}

func TestEveryCheckIsExact(t *testing.T) {
	reports := 0
	host.Tool.BadAccess = func(_, _, _, _ uintptr) { reports++ }
	bytes := func(p unsafe.Pointer, site shadow.Site) []byte { return sys.Bytes(uintptr(p), site>>shadow.SizeShift) }
	shared := func(suspect func(unsafe.Pointer) bool) func(unsafe.Pointer, shadow.Site) {
		return func(p unsafe.Pointer, s shadow.Site) {
			if suspect(p) {
				shadow.Slow(p, s)
			}
		}
	}
	const oneByte = 1 << shadow.SizeShift
	checks := []struct {
		name    string
		largest int
		run     func(unsafe.Pointer, shadow.Site)
	}{
		{"Check1", 1, func(p unsafe.Pointer, s shadow.Site) { shadow.Check1(p, s) }},
		{"Check2", 9, func(p unsafe.Pointer, s shadow.Site) { shadow.Check2(p, s) }},
		{"Suspect1", 1, shared(func(p unsafe.Pointer) bool { return shadow.Suspect1(unsafe.Add(p, -40), 40) })},
		{"Suspect2", 9, shared(func(p unsafe.Pointer) bool { return shadow.Suspect2(p, 0) })},
		{"Suspect", 25, shared(func(p unsafe.Pointer) bool { return shadow.Suspect(p, 0, 32) })},
		{"Found", 100, func(p unsafe.Pointer, s shadow.Site) {
			shadow.Found(len(bytes(p, s))-1, sys.Bytes(uintptr(p), 200), oneByte)
		}},
		{"Found nothing", 100, func(p unsafe.Pointer, s shadow.Site) { shadow.Found(-1, bytes(p, s), oneByte) }},
		{"Check", 100, func(p unsafe.Pointer, s shadow.Site) { shadow.Check(p, s) }},
		{"Field1", 1, func(p unsafe.Pointer, s shadow.Site) { shadow.Field1(unsafe.Add(p, -40), 40, s) }},
		{"Field2", 4, func(p unsafe.Pointer, s shadow.Site) { shadow.Field2(unsafe.Add(p, -12), 12, s) }},
		{"At2", 9, func(p unsafe.Pointer, s shadow.Site) { shadow.At2((*byte)(p), s) }},
		{"Number", 8, func(p unsafe.Pointer, s shadow.Site) { shadow.Number(bytes(p, s), s) }},
		{"Whole", 100, func(p unsafe.Pointer, s shadow.Site) { shadow.Whole(bytes(p, s), oneByte) }},
		{"Room", 100, func(p unsafe.Pointer, s shadow.Site) { shadow.Room(bytes(p, s)[:0], len(bytes(p, s)), oneByte) }},
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		valid := carveAtRandom(r)
		for at := range span - 400 {
			for _, check := range checks {
				size := 1 + r.IntN(check.largest)
				reports = 0
				check.run(unsafe.Add(nil, base+at), uintptr(size)<<shadow.SizeShift)
				if bad := slices.Contains(valid[at:at+size], false); bad != (reports == 1) {
					t.Fatalf("%s of %d bytes at +%d made %d reports; bad = %v", check.name, size, at, reports, bad)
				}
			}
		}
	}
}

func TestScanStopsAtTheByteOrAtTheEndOfValidMemory(t *testing.T) {
	if errno := sys.MapAnon(base, span, sys.ProtReadWrite, sys.MapFixed); errno != 0 {
		t.Fatal("mmap:", errno)
	}
	r, text := rand.New(rand.NewPCG(9, 10)), sys.Bytes(base, span)
	alphabet := []byte{0, 1, 2, 0x7f, 0x80, 0x81, 0xfe, 0xff, 'a', 'b', 'c', 'd'}
	for range 100 {
		valid := carveAtRandom(r)
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		for at := range span - 400 {
			c, limit, want := alphabet[r.IntN(len(alphabet))], r.IntN(40), 1
			for valid[at+want-1] && text[at+want-1] != c {
				want++
			}
			if got := shadow.ScanLength(base+uintptr(at), uintptr(limit), c); got != uintptr(min(want, limit)) {
				t.Fatalf("a scan for %#x of %d bytes at +%d read %d, want %d", c, limit, at, got, min(want, limit))
			}
		}
	}
}

func TestRegionsErrOnTheSideOfValid(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		before := carveAtRandom(r)
		at, size, poisoning := r.IntN(300), r.IntN(80), r.IntN(2) == 0
		if poisoning {
			shadow.PoisonRegion(base+uintptr(at), uintptr(size), shadow.UserPoisoned)
		} else {
			shadow.UnpoisonRegion(base+uintptr(at), uintptr(size))
		}
		for i := range 400 {
			inside, wholeGranule := at <= i && i < at+size, at <= i&^7 && i|7 < at+size
			switch valid := shadow.Addressable(base+uintptr(i), 1); {
			case !valid && (before[i] && !inside || inside && !poisoning), valid && poisoning && (wholeGranule || !before[i]):
				t.Fatalf("poisoning=%v of [%d,+%d): byte %d was valid=%v and is valid=%v", poisoning, at, size, i, before[i], valid)
			}
		}
	}
}

func TestContainerFollowsItsLength(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	const capacity = 61
	shadow.Carve(base, capacity, base+96, shadow.HeapRedzone)
	for used := uintptr(capacity); r.IntN(5000) != 0; {
		next := uintptr(r.IntN(capacity + 1))
		shadow.AnnotateContainer(base, capacity, used, next)
		if used = next; shadow.Prefix(base, 96, 0) != used {
			t.Fatalf("%d bytes are valid, want %d", shadow.Prefix(base, 96, 0), used)
		}
	}
}

func TestClearingARangeOfAnySizeKeepsItsEdges(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 200 {
		start, size := base+1<<30+uintptr(r.IntN(1<<17))*8, uintptr(r.IntN(1<<r.IntN(27)))
		for _, unpoison := range []func(addr, size uintptr){shadow.Unpoison, shadow.Release} {
			shadow.Poison(start-8, size+64, shadow.HeapFreed)
			unpoison(start, size)
			if valid := shadow.Prefix(start, size+8, 0); shadow.Addressable(start-1, 1) || valid != size {
				t.Fatalf("%d bytes are valid at %#x, want %d", valid, start, size)
			}
		}
	}
}

func TestCarveWritesItsOwnStatesAndNoOthers(t *testing.T) {
	const room, other = 800, shadow.HeapFreed
	for extent := uintptr(8); extent < room-16; extent += 8 {
		for size := range extent + 1 {
			shadow.Poison(base, room, other)
			shadow.Carve(base+8, size, base+8+extent, shadow.HeapRedzone)
			if shadow.StateAt(base) != other || shadow.StateAt(base+8+extent) != other {
				t.Fatalf("carving %d of %d bytes changed a neighbour", size, extent)
			}
			for at := uintptr(0); at < extent; at += 8 {
				want := shadow.HeapRedzone
				if at < size {
					want = shadow.State(min(size-at, 8) % 8)
				}
				if got := shadow.StateAt(base + 8 + at); got != want {
					t.Fatalf("carving %d of %d bytes gave the state %#x at %d, want %#x", size, extent, got, at, want)
				}
			}
		}
	}
}
