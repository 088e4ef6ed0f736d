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
func Provoke() (_ shadow.Done) {
	if due, first := provoke.Due(); due {
		provoke.Strike(first)
	}
	return
}

// ProvokeCall is Provoke before a call to C with these pointers. It returns one
// whose block a finalizer has thereby freed, or 0.
//
//go:noinline
func ProvokeCall(pointers ...uintptr) (lost uintptr) {
	due, first := provoke.Due()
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
		free[0] = Provoke()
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

func hiddenProvoke()                   { free[0] = Provoke() }
func hiddenProvokeIfGo(number uintptr) { free[0] = ProvokeIfGo(number) }
func hiddenViewing(p unsafe.Pointer)   { free[0] = viewing(p) }

func viewing(p unsafe.Pointer) (_ shadow.Done) {
	if p != nil && !shadow.InGoHeap(uintptr(p)) {
		free[0] = Provoke()
	}
	return
}

//go:nosplit
func hide(p unsafe.Pointer) (_ shadow.Done) {
	provoke.Hide(uintptr(p))
	return
}
