package trace

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/shadow"
)

// ID names a stored stack; 0 is none.
type ID uint32

// The depot is a chained hash table whose records are never changed or freed,
// so lookups take no lock. Stacks are told apart by a 64-bit hash alone.
const (
	bucketBits = 16
	buckets    = shadow.StackDepot
	records    = buckets + 8<<bucketBits
	maxWords   = 1 << 27 // a GiB of stacks; later ones are not kept
)

type record struct {
	hash   uintptr
	next   ID
	length uint32
}

var depot struct {
	lock sys.Lock
	used uintptr // in words
}

//go:nosplit
func (id ID) address() uintptr { return records + uintptr(id)*8 }

// Capture stores the stack at s, cut to the configured depth.
//
//go:nosplit
func (s *Start) Capture() ID { return s.CaptureTop(options.Current.MallocContextSize) }

// CaptureAll stores the stack at s for a report.
//
//go:nosplit
func (s *Start) CaptureAll() ID { return s.CaptureTop(options.MaxContext) }

// Capture stores the calling goroutine's stack, cut to the configured depth.
//
//go:nosplit
//go:noinline
func Capture() ID {
	start := Here()
	return start.Capture()
}

// Hash identifies the top frames at s without storing them.
//
//go:nosplit
func (s *Start) Hash(frames uintptr) uintptr {
	hash, _ := s.walk(frames, 0)
	return hash
}

// CaptureTop stores up to limit frames at s.
//
//go:nosplit
func (s *Start) CaptureTop(limit uintptr) ID {
	hash, n := s.walk(limit, 0)
	bucket := sys.Word(buckets + hash>>(64-bucketBits)*8)
	for id := ID(*bucket); id != 0; {
		r := (*record)(unsafe.Add(nil, id.address()))
		if r.hash == hash {
			return id
		}
		id = r.next
	}
	return s.insert(bucket, hash, n)
}

//go:nosplit
func (s *Start) insert(bucket *uintptr, hash, n uintptr) (id ID) {
	depot.lock.Acquire()
	if n > 0 && depot.used < maxWords {
		id = ID(depot.used + 1)
		depot.used += 2 + n
		_, n = s.walk(n, id.address()+16)
		*(*record)(unsafe.Add(nil, id.address())) = record{hash, ID(*bucket), uint32(n)}
		sys.Store(bucket, uintptr(id))
	}
	depot.lock.Release()
	return id
}

// PCs returns the stack's return addresses, innermost first.
func (id ID) PCs() []uintptr {
	// An id read from a header that the program overwrote can be anything.
	if id == 0 || uintptr(id) > depot.used {
		return nil
	}
	return unsafe.Slice(sys.Word(id.address()+16), min(sys.At[record](id.address()).length, options.MaxContext))
}

// DepotLock returns the lock that must be held across fork.
//
//go:nosplit
func DepotLock() *sys.Lock { return &depot.lock }
