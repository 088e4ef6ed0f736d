package cbridge

import (
	"unsafe"

	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/report"
	"github.com/goasan/goasan/internal/rt/trace"
)

// cgo's wrappers call these when the arena is Active, in place of going to C.
// On failure they return nil, and the wrapper then makes the call through C,
// which sets errno and fails as cgo's callers expect.

//go:nosplit
func caller(start trace.Start) heap.Caller {
	return heap.Caller{Stack: start.Capture(), Cache: heap.OwnedCache(host.Go.Thread())}
}

// Malloc is malloc.
//
//go:nosplit
//go:noinline
func Malloc(size uintptr) unsafe.Pointer {
	return unsafe.Add(nil, heap.Allocate(size, 0, heap.Malloc, caller(trace.Here())))
}

// Calloc is calloc.
//
//go:nosplit
//go:noinline
func Calloc(count, size uintptr) unsafe.Pointer {
	return unsafe.Add(nil, heap.AllocateZeroed(count, size, caller(trace.Here())))
}

// Realloc is realloc; done tells a failure from the nil that a size of 0 gives.
//
//go:nosplit
//go:noinline
func Realloc(p unsafe.Pointer, size uintptr) (moved unsafe.Pointer, done bool) {
	by := caller(trace.Here())
	addr, misuse := heap.Reallocate(uintptr(p), size, by)
	if misuse != heap.NoMisuse {
		reportMisuse(p, misuse, by.Stack)
	}
	return unsafe.Add(nil, addr), addr != 0 || size == 0 || misuse != heap.NoMisuse
}

// Free is free.
//
//go:nosplit
//go:noinline
func Free(p unsafe.Pointer) {
	by := caller(trace.Here())
	if misuse := heap.Free(uintptr(p), heap.Malloc, by); misuse != heap.NoMisuse {
		reportMisuse(p, misuse, by.Stack)
	}
}

//go:noinline
func reportMisuse(p unsafe.Pointer, what heap.Misuse, stack trace.ID) {
	m := report.Misuse{Addr: uintptr(p), What: what, Stack: stack}
	host.Go.Exclusive(m.Emit)
}
