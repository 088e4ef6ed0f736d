//go:build goasan_hooks

package poisoner

// goasan compiles this file in place of plain.go, against its own runtime.

import (
	"unsafe"

	_ "github.com/goasan/goasan/internal/rt/armed" // turns on the redzones of Go's memory
	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/internal/rt/report"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

const enabled = true

var (
	never bool
	sink  unsafe.Pointer
)

// address makes p escape, so that it is not on a stack.
func address(p unsafe.Pointer) uintptr {
	if never {
		sink = p
	}
	return uintptr(p)
}

func poison(p unsafe.Pointer, size uintptr) {
	shadow.PoisonRegion(address(p), size, shadow.UserPoisoned)
}

func unpoison(p unsafe.Pointer, size uintptr) { shadow.UnpoisonRegion(address(p), size) }

func addressable(p unsafe.Pointer, size uintptr) uintptr { return shadow.Prefix(address(p), size, 0) }

func annotateContainer(p unsafe.Pointer, capacity, oldUsed, used uintptr) {
	if oldUsed > capacity || used > capacity {
		panic("poisoner.AnnotateContainer: the used part is larger than the capacity")
	}
	shadow.AnnotateContainer(address(p), capacity, oldUsed, used)
}

func allocated(p unsafe.Pointer, size uintptr) {
	memory.PoolAllocated(address(p), size, trace.Capture())
}

func freed(p unsafe.Pointer, size uintptr) {
	if stack := trace.Capture(); !memory.PoolFreed(address(p), size, stack) {
		report.PoolDoubleFree(address(p), stack)
	}
}
