package heap

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

const (
	sharedCaches = 32
	ownedCaches  = 256
	// A cache takes the central lock for batches of these sizes.
	batchBytes = 16 << 10
	freedSlots = 256
	freedBytes = 256 << 10
)

// cache keeps threads off the central lock. C's threads share one when there are many.
type cache struct {
	lock       sys.Lock
	freedCount uintptr
	freedSize  uintptr
	freed      [freedSlots]uintptr
	batches    [classCount]batch
}

// Cache selects one of the allocator's caches.
type Cache uintptr

// SharedCache returns the cache for a thread of this number.
//
//go:nosplit
func SharedCache(thread uintptr) Cache { return Cache(thread % sharedCaches) }

// OwnedCache is SharedCache for one of the Go runtime's threads, outside any call to C.
// Stopping the world is enough to stop such a thread, so its cache needs no lock.
//
//go:nosplit
func OwnedCache(thread uintptr) Cache {
	if thread < ownedCaches {
		return Cache(sharedCaches + thread)
	}
	return SharedCache(thread)
}

//go:nosplit
func (i Cache) at() *cache {
	return (*cache)(unsafe.Add(nil, shadow.AllocatorCaches+uintptr(i)*sys.MaxPage))
}

//go:nosplit
func (i Cache) acquire() {
	if i < sharedCaches {
		i.at().lock.Acquire()
	}
}

//go:nosplit
func (i Cache) release() {
	if i < sharedCaches {
		i.at().lock.Release()
	}
}

// take returns a slot of the class, or 0 if its region must grow first.
//
//go:nosplit
func (i Cache) take(class uintptr) (slot uintptr) {
	b := &i.at().batches[class%classCount]
	i.acquire()
	if b.bits == 0 {
		central.Acquire()
		*b = takeBatch(class)
		central.Release()
	}
	if b.bits != 0 {
		slot = b.pop(slotSize(class))
		// A recycled slot left the processor's caches while in quarantine.
		sys.Prefetch(b.first, shadow.Of(b.first))
	}
	i.release()
	return slot
}

// hold delays the reuse of a freed slot.
//
//go:nosplit
func (i Cache) hold(slot uintptr) {
	c := i.at()
	i.acquire()
	c.freed[c.freedCount%freedSlots] = slot
	c.freedCount++
	c.freedSize += weight(slot)
	if c.freedCount == freedSlots || c.freedSize >= min(freedBytes, quota()) {
		c.flush()
	}
	i.release()
}

// flush moves the freed slots into the quarantine, and those that have served their time out of it.
//
//go:nosplit
func (c *cache) flush() {
	q := &central.quarantine
	central.Acquire()
	for i := range c.freedCount {
		q.add(c.freed[i%freedSlots])
	}
	q.bytes += c.freedSize
	for slot := q.release(); slot != 0; slot = q.release() {
		recycle(slot)
	}
	central.Release()
	c.freedCount, c.freedSize = 0, 0
}

// LockAll stops every allocation and free from C, for fork and for the leak scan.
//
//go:nosplit
func LockAll() {
	trace.DepotLock().Acquire()
	for i := range Cache(sharedCaches) {
		i.at().lock.Acquire()
	}
	central.Acquire()
}

// UnlockAll undoes LockAll.
//
//go:nosplit
func UnlockAll() {
	central.Release()
	for i := range Cache(sharedCaches) {
		i.at().lock.Release()
	}
	trace.DepotLock().Release()
}
