// Package cbridge is where C meets the runtime. The C half, in the folder c,
// replaces libc's allocator, checks libc calls and serves the compiler's address
// instrumentation; it does all of that by sending requests here.
package cbridge

import (
	"unsafe"

	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/leak"
	"github.com/goasan/goasan/internal/rt/mapping"
	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/report"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

// operation mirrors enum goasan_operation.
type operation uintptr

const (
	opInit operation = iota
	opAllocate
	opAllocateZeroed
	opReallocate
	opFree
	opUsableSize
	opAccess
	opOverlap
	opFault
	opValidPrefix
	opPoison
	opUnpoison
	opRelease
	opPoisonRegion
	opUnpoisonRegion
	opAnnotateContainer
	opMap
	opUnmap
	opRemap
	opLock
	opUnlock
	opIgnoreLeak
	opInRuntime
)

// request mirrors struct goasan_request.
type request struct {
	op     operation
	args   [6]uintptr
	start  trace.Start
	thread uintptr
	result uintptr
	// callback, when set on return, is a Go function that C must call with this
	// request: reporting needs a goroutine, and serve runs without one.
	callback uintptr
	misuse   heap.Misuse
	access   report.Access
}

// services mirrors struct goasan_services.
type services struct {
	report.CServices
	saveRegisters uintptr
	faultHandler  uintptr
	useFakeStack  uintptr // the address of a C int
	ownsMalloc    uintptr
}

var c services

// Active reports whether the arena is the process's malloc. It is not in a
// program without C, nor in one that brings an allocator of its own.
//
//go:nosplit
func Active() bool { return c.ownsMalloc != 0 }

// Start applies the options that C reads.
func Start() {
	if c.useFakeStack != 0 && !options.Current.DetectStackUseAfterReturn {
		*sys.At[int32](c.useFakeStack) = 0
	}
}

// FaultHandler returns the C function that reports a fault at addr in C code,
// or 0 if the fault is none of goasan's doing. It runs in a signal handler.
//
//go:nosplit
func FaultHandler(addr uintptr) uintptr {
	if c.faultHandler == 0 || !report.Explains(addr) {
		return 0
	}
	faultAddress = addr
	return c.faultHandler
}

var faultAddress uintptr

// enter is the C-callable door to serve.
func enter()

// serve runs on a C stack, perhaps before the Go runtime has started.
//
//go:nosplit
func serve(r *request, g uintptr) {
	r.start.G = g
	switch r.op {
	case opAllocate, opAllocateZeroed, opReallocate, opFree:
		r.serveHeap()
	case opAccess:
		r.serveAccess()
	case opMap, opUnmap, opRemap:
		r.serveMapping()
	case opOverlap, opFault:
		r.complain()
	default:
		r.serveOther()
	}
}

//go:nosplit
func (r *request) serveHeap() {
	a, by := &r.args, heap.Caller{Stack: r.start.Capture(), Cache: heap.SharedCache(r.thread)}
	switch r.op {
	case opAllocate:
		r.result = heap.Allocate(a[0], a[1], heap.Family(a[2]), by)
	case opAllocateZeroed:
		r.result = heap.AllocateZeroed(a[0], a[1], by)
	case opReallocate:
		r.result, r.misuse = heap.Reallocate(a[0], a[1], by)
	default:
		r.misuse = heap.Free(a[0], heap.Family(a[2]), by)
	}
	if r.misuse != heap.NoMisuse {
		r.complain()
	}
}

//go:nosplit
func (r *request) serveAccess() {
	r.access = report.Access{Addr: r.args[0], Size: r.args[1], Site: r.args[2] * shadow.Write}
	if shadow.Clean(r.args[0], r.args[1]) {
		return
	}
	live := host.Go.Stacks(r.start.G)
	if r.access.Judge(live.CallSP, live.Hi) {
		r.complain()
	} else if r.args[1] <= 16 {
		memory.Thaw(r.args[0])
	}
}

//go:nosplit
func (r *request) serveMapping() {
	switch stack := r.start.Capture(); r.op {
	case opMap:
		// C relies on the zeros between the end of a file and the end of its page.
		r.result = mapping.Map(&r.args, false, stack)
	case opUnmap:
		r.result = mapping.Unmap(r.args[0], r.args[1], stack)
	default:
		r.result = mapping.Remap(&r.args, false, stack)
	}
}

//go:nosplit
func (r *request) serveOther() {
	switch a := &r.args; r.op {
	case opInit:
		heap.Init()
		c = *(*services)(unsafe.Add(nil, a[0]))
		report.C, leak.SaveRegisters = c.CServices, c.saveRegisters
	case opUsableSize:
		if b, misuse := heap.Lookup(a[0]); misuse == heap.NoMisuse {
			r.result = b.Size()
		}
	case opValidPrefix:
		r.result = shadow.Prefix(a[0], a[1], 0)
	case opPoison:
		shadow.Guard(a[0], a[1], a[0]+a[2], shadow.State(a[3]))
	case opUnpoison:
		shadow.Unpoison(a[0], a[1])
	case opRelease:
		shadow.Release(a[0], a[1])
	case opPoisonRegion:
		shadow.PoisonRegion(a[0], a[1], shadow.UserPoisoned)
	case opUnpoisonRegion:
		shadow.UnpoisonRegion(a[0], a[1])
	case opAnnotateContainer:
		shadow.AnnotateContainer(a[0], a[1], a[2], a[3])
	case opLock:
		mapping.Lock.Acquire()
		heap.LockAll()
	case opUnlock:
		heap.UnlockAll()
		mapping.Lock.Release()
	case opInRuntime:
		if host.Go.Stacks(r.start.G).InRuntime {
			r.result = 1
		}
	case opIgnoreLeak:
		if b := heap.Find(a[0]); b.State() == heap.Live {
			*b.Mark() = leak.Ignored
		}
	}
}
