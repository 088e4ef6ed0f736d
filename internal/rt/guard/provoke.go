package guard

import (
	"unsafe"

	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/provoke"
	"github.com/goasan/goasan/shadow"
)

// Provoke marks a window in which a collection or a stack move would expose a bug.
//
//go:noinline
func Provoke(callers provoke.Callers) (_ shadow.Done) {
	if due, first := provoke.Due(callers); due {
		provoke.Strike(first)
	}
	return
}

// ProvokeCall is Provoke before a call to C with these pointers, and perhaps with Go
// memory as a number. It returns a pointer whose block a finalizer has thereby freed, or 0.
//
//go:noinline
func ProvokeCall(hidesGoMemory bool, pointers ...uintptr) (lost uintptr) {
	callers := provoke.Near()
	if hidesGoMemory {
		callers = provoke.Far()
	}
	due, first := provoke.Due(callers)
	if !due {
		return 0
	}
	for i, p := range pointers {
		if heap.Find(p).State() != heap.Live {
			pointers[i] = 0
		}
	}
	provoke.Strike(first)
	for _, p := range pointers {
		if heap.Find(p).State() == heap.Freed {
			return p
		}
	}
	return 0
}

// Returned reports what ProvokeCall found, which a prebuilt library cannot.
// It comes after the call because checked C gives the better report.
func Returned(lost uintptr) {
	if lost != 0 {
		shadow.Check1(unsafe.Add(nil, lost), 1<<shadow.SizeShift)
	}
}

// ProvokeIfGo is Provoke when the number is an address of Go memory.
func ProvokeIfGo(number uintptr) (_ shadow.Done) {
	if shadow.InGoHeap(number) {
		free[0] = Provoke(provoke.Far())
	}
	return
}

// Provoked is Provoke just after v has been computed.
func Provoked[T any](v T) T {
	hiddenProvoke()
	return v
}

// Viewing is Provoked for a slice or string that may lie outside Go's memory.
func Viewing[S any](s S) S {
	hiddenViewing(*(*unsafe.Pointer)(unsafe.Pointer(&s)))
	return s
}

// Recalled is ProvokeIfGo just before a stored number becomes a pointer again.
func Recalled[N ~uintptr](number N) N {
	hiddenProvokeIfGo(uintptr(number))
	return number
}

// Hide notes that p is about to become a number.
func Hide(p unsafe.Pointer) unsafe.Pointer {
	free[0] = hide(p)
	return p
}

func hiddenProvoke()                   { free[0] = Provoke(provoke.Near()) }
func hiddenProvokeIfGo(number uintptr) { free[0] = ProvokeIfGo(number) }
func hiddenViewing(p unsafe.Pointer)   { free[0] = viewing(p) }

func viewing(p unsafe.Pointer) (_ shadow.Done) {
	if p != nil && !shadow.InGoHeap(uintptr(p)) {
		free[0] = Provoke(provoke.Near())
	}
	return
}

//go:nosplit
func hide(p unsafe.Pointer) (_ shadow.Done) {
	provoke.Hide(uintptr(p))
	return
}
