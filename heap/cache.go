package heap

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

const (
	cacheCount = 32
	// A cache trades with the central lists in batches of these sizes.
	batchSlots = 32
	batchBytes = 16 << 10
	freedSlots = 256
	freedBytes = 256 << 10
)

// cache keeps threads off the central lock. Threads share one only when there are many.
type cache struct {
	lock       sys.Lock
	freedCount uintptr
	freedSize  uintptr
	freed      [freedSlots]uintptr
	counts     [classCount]uint8
	slots      [classCount][batchSlots]uintptr
}

//go:nosplit
func cacheFor(thread uintptr) *cache {
	return (*cache)(unsafe.Add(nil, shadow.AllocatorCaches+thread%cacheCount*sys.MaxPage))
}

// take returns a slot of the class, or 0 if its region must grow first.
//
//go:nosplit
func (c *cache) take(class uintptr) (slot uintptr) {
	class %= classCount
	c.lock.Acquire()
	if c.counts[class] == 0 {
		c.refill(class)
	}
	if n := c.counts[class]; n > 0 {
		c.counts[class] = n - 1
		slot = c.slots[class][(n-1)%batchSlots]
		// A recycled slot left the processor's caches while in quarantine.
		next := c.slots[class][(n-2)%batchSlots]
		sys.Prefetch(next, shadow.Of(next))
	}
	c.lock.Release()
	return slot
}

//go:nosplit
func (c *cache) refill(class uintptr) {
	class %= classCount
	want := min(max(batchBytes/slotSize(class), 1), batchSlots)
	slots, got := &c.slots[class], uintptr(0)
	central.Acquire()
	for ; got < want; got++ {
		if slots[got%batchSlots] = takeSlot(class); slots[got%batchSlots] == 0 {
			break
		}
	}
	central.Release()
	c.counts[class] = uint8(got)
}

// quarantine is a FIFO ring of freed slots, under the central lock.
var quarantine struct{ head, length, capacity, bytes uintptr }

// weight caps what one block counts for, so that it cannot flush all the others.
//
//go:nosplit
func weight(slot uintptr) uintptr {
	if size := slotSize(classAt(slot)); size < hugeSlot {
		return size
	}
	return 1 << 20
}

// hold delays the reuse of a freed slot.
//
//go:nosplit
func (c *cache) hold(slot uintptr) {
	c.lock.Acquire()
	c.freed[c.freedCount%freedSlots] = slot
	c.freedCount++
	c.freedSize += weight(slot)
	if c.freedCount == freedSlots || c.freedSize >= min(freedBytes, options.Current.QuarantineSizeMB<<20) {
		c.flush()
	}
	c.lock.Release()
}

//go:nosplit
func (c *cache) flush() {
	q, limit := &quarantine, options.Current.QuarantineSizeMB<<20
	central.Acquire()
	for i := range c.freedCount {
		if q.length == q.capacity {
			growRing()
		}
		*ringEntry(q.head + q.length) = c.freed[i%freedSlots]
		q.length++
	}
	q.bytes += c.freedSize
	for q.length > 0 && q.bytes-weight(*ringEntry(q.head)) >= limit {
		oldest := *ringEntry(q.head)
		q.head, q.length, q.bytes = (q.head+1)&(q.capacity-1), q.length-1, q.bytes-weight(oldest)
		recycle(oldest)
	}
	central.Release()
	c.freedCount, c.freedSize = 0, 0
}

//go:nosplit
func ringEntry(i uintptr) *uintptr {
	return sys.Word(shadow.QuarantineRing + i&(quarantine.capacity-1)*8)
}

// growRing doubles a full ring in place, so it touches only what the quota needs.
//
//go:nosplit
func growRing() {
	q := &quarantine
	copy(sys.Bytes(shadow.QuarantineRing+q.capacity*8, q.head*8), sys.Bytes(shadow.QuarantineRing, q.head*8))
	q.capacity = max(q.capacity*2, 1024)
}

// LockAll stops every allocation and free, for fork and for the leak scan.
//
//go:nosplit
func LockAll() {
	trace.DepotLock().Acquire()
	for i := range uintptr(cacheCount) {
		cacheFor(i).lock.Acquire()
	}
	central.Acquire()
}

// UnlockAll undoes LockAll.
//
//go:nosplit
func UnlockAll() {
	central.Release()
	for i := range uintptr(cacheCount) {
		cacheFor(i).lock.Release()
	}
	trace.DepotLock().Release()
}
