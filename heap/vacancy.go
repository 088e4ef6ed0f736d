package heap

import (
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/shadow"
)

// vacancies are the slots of a class that have left the quarantine, one bit each.
// They are reused in rounds, in order of address, so that blocks made together
// share pages and lines of shadow. All changes under the central lock.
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
		return max(min(carved, quota())/4, carved/64)
	}
	return carved / 64
}

// takeSlots fills the batch with vacant slots, or else new ones. It gets none if the region must grow first.
//
//go:nosplit
func takeSlots(class uintptr, into *batch) {
	r, v, size := &regions[class%classCount], &central.vacant[class%classCount], slotSize(class)
	want, got := min(max(batchBytes/max(size, 1), 1), batchSlots), uintptr(0)
	for got == 0 && v.count > 0 && (v.next*size < r.carved || v.count*size >= slack(class)) {
		next := v.next
		if next*size >= r.carved {
			next = 0
		}
		for got < want && next*size < r.carved {
			word := vacancyWord(class, next)
			ahead := *word >> (next % 64)
			if ahead == 0 {
				next = next | 63 + 1
				continue
			}
			// Whether a slot is vacant is hard to predict, so only the count depends on it.
			into.slots[got%batchSlots] = firstSlot(class) + next*size
			*word &^= 1 << (next % 64)
			got, next = got+ahead&1, next+1
		}
		v.count, v.next = v.count-got, next
	}
	if size >= largeSlot {
		central.idleBytes -= min(central.idleBytes, got*size)
	}
	if got == 0 {
		for ; got < want && sys.MaxPage+r.carved+size < r.committed; got++ {
			into.slots[got%batchSlots] = firstSlot(class) + r.carved
			r.carved += size
		}
	}
	into.taken, into.count = 0, got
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
