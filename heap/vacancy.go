package heap

import (
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/shadow"
)

// vacancies are the slots of a class that have left the quarantine, one bit each.
// They are reused in rounds, in order of address, so that blocks made together
// share pages and lines of shadow. They change under the central lock.
type vacancies struct {
	count uintptr
	next  uintptr // the number of the slot that this round has come to
}

//go:nosplit
func vacancyWord(class, number uintptr) *uintptr {
	return sys.Word(shadow.Vacancies + class*(maxSlots/8) + number/64*8)
}

// slack is how many vacant bytes are worth a new round; with fewer, the class grows.
// Small slots get enough to lie close together, and all enough that the search stays short.
//
//go:nosplit
func slack(class uintptr) uintptr {
	carved := regions[class%classCount].carved
	if slotSize(class) < smallSlot {
		return max(min(carved, quota())/4, carved/16)
	}
	return carved / 64
}

// batch is slots of one class that wait to be handed out: bit i stands for the i-th from first.
// Unless it is empty, first is one of them.
type batch struct{ first, bits uintptr }

// pop removes the first slot of a batch that is not empty.
//
//go:nosplit
func (b *batch) pop(size uintptr) uintptr {
	slot, step := b.first, trailingZeros(b.bits&^1)
	b.first, b.bits = slot+step*size, b.bits>>step
	return slot
}

// takeBatch returns vacant slots, or else new ones. It gets none if the region must grow first.
//
//go:nosplit
func takeBatch(class uintptr) batch {
	r, v, size := &regions[class%classCount], &central.vacant[class%classCount], max(slotSize(class), 1)
	width := min(max(batchBytes/size, 1), 64)
	for v.count > 0 && (v.next*size < r.carved || v.count*size >= slack(class)) {
		if v.next*size >= r.carved {
			v.next = 0
		}
		word := vacancyWord(class, v.next)
		ahead := *word >> (v.next % 64)
		if ahead == 0 {
			v.next = v.next | 63 + 1
			continue
		}
		first := v.next + trailingZeros(ahead)
		bits := *word >> (first % 64) & (1<<width - 1)
		*word &^= bits << (first % 64)
		v.count, v.next = v.count-onesCount(bits), min(first+width, first|63+1)
		if size >= largeSlot {
			central.idleBytes -= min(central.idleBytes, size)
		}
		return batch{firstSlot(class) + first*size, bits}
	}
	first, fresh := firstSlot(class)+r.carved, min(width, (r.committed-min(r.committed, sys.MaxPage+r.carved+1))/size)
	r.carved += fresh * size
	return batch{first, 1<<fresh - 1}
}

// recycle makes vacant a slot that has left the quarantine. It stays
// poisoned, so a stale pointer is caught until the slot is really used again.
//
//go:nosplit
func recycle(slot uintptr) {
	class := classAt(slot)
	size := slotSize(class)
	if size >= largeSlot {
		if central.donors[class] == slot {
			central.donors[class] = 0
		}
		if central.idleBytes += size; central.idleBytes > maxIdleBytes {
			lo, n := interior(slot, size)
			sys.Advise(lo, n, sys.AdviseDontNeed)
		}
	}
	number := (slot - firstSlot(class)) / max(size, 1)
	*vacancyWord(class, number) |= 1 << (number % 64)
	central.vacant[class].count++
}

// The runtime cannot import math/bits.

//go:nosplit
func onesCount(x uintptr) uintptr {
	x -= x >> 1 & 0x5555555555555555
	x = x&0x3333333333333333 + x>>2&0x3333333333333333
	return (x + x>>4) & 0x0f0f0f0f0f0f0f0f * 0x0101010101010101 >> 56
}

//go:nosplit
func trailingZeros(x uintptr) uintptr { return onesCount(^x & (x - 1)) }
