package heap

import (
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/shadow"
)

// quarantine is a FIFO ring of freed slots.
type quarantine struct{ head, length, capacity, bytes uintptr }

// weight caps what one block counts for, so that it cannot flush all the others.
//
//go:nosplit
func weight(slot uintptr) uintptr {
	if size := slotSize(classAt(slot)); size < hugeSlot {
		return size
	}
	return 1 << 20
}

//go:nosplit
func quota() uintptr { return options.Current.QuarantineSizeMB << 20 }

//go:nosplit
func (q *quarantine) entry(i uintptr) *uintptr {
	return sys.Word(shadow.QuarantineRing + (q.head+i)&(q.capacity-1)*8)
}

// add queues a slot; the caller counts its weight.
//
//go:nosplit
func (q *quarantine) add(slot uintptr) {
	// A full ring doubles in place, so it touches only what the quota needs.
	if q.length == q.capacity {
		copy(sys.Bytes(shadow.QuarantineRing+q.capacity*8, q.head*8), sys.Bytes(shadow.QuarantineRing, q.head*8))
		q.capacity = max(q.capacity*2, 1024)
	}
	*q.entry(q.length) = slot
	q.length++
}

// release returns the oldest slot if the others fill the quota, and otherwise 0.
//
//go:nosplit
func (q *quarantine) release() uintptr {
	if q.length == 0 {
		return 0
	}
	oldest := *q.entry(0)
	rest := q.bytes - weight(oldest)
	if rest < quota() {
		return 0
	}
	q.head, q.length, q.bytes = (q.head+1)&(q.capacity-1), q.length-1, rest
	return oldest
}
