package heap

import (
	"unsafe"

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
	// Past this, the processor sees by itself that a block is being filled.
	prefetchBytes = 512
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
		sys.Prefetch(next, min(slotSize(class), prefetchBytes), shadow.Of(next))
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

// hold delays the reuse of a freed slot.
//
//go:nosplit
func (c *cache) hold(slot uintptr) {
	c.lock.Acquire()
	c.freed[c.freedCount%freedSlots] = slot
	c.freedCount++
	c.freedSize += weight(slot)
	if c.freedCount == freedSlots || c.freedSize >= min(freedBytes, quota()) {
		c.flush()
	}
	c.lock.Release()
}

// flush trades the freed slots for those that have served their time.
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
		class := classAt(slot)
		if n := uintptr(c.counts[class]); n < batchSlots && (n+1)*slotSize(class) <= batchBytes {
			c.slots[class][n] = slot
			c.counts[class]++
		} else {
			recycle(slot)
		}
	}
	central.Release()
	c.freedCount, c.freedSize = 0, 0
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
