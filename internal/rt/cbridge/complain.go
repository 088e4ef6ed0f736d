package cbridge

import (
	"unsafe"

	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/report"
	"github.com/goasan/goasan/internal/rt/sys"
)

var reportFunction = reportRequest

// complain asks C to come back through a goroutine, so the error can be reported.
//
//go:nosplit
//go:noinline
func (r *request) complain() {
	r.access.Stack = r.start.CaptureAll()
	if !host.Go.CanCallGo(r.start.G) {
		sys.Write(2, "ERROR: goasan: invalid memory use in C while Go cannot run (a constructor, a signal handler, "+
			"a forked child, or a C thread during package initialization), so there is no stack to show\n")
		sys.Exit(options.Current.ExitCode)
	}
	// A func value points at the address of its code.
	r.callback = **(**uintptr)(unsafe.Pointer(&reportFunction))
}

func reportRequest(r *request) {
	report.OnSteadyStack(0, 0, func(func(uintptr) uintptr) {
		switch stack := r.access.Stack; r.op {
		case opAccess:
			r.access.Emit()
		case opOverlap:
			report.Overlap(r.args[0], r.args[1], r.args[2], stack)
		case opFault:
			report.Fault(faultAddress, stack.PCs())
		default:
			(&report.Misuse{Addr: r.args[0], What: r.misuse, Family: heap.Family(r.args[2]), Stack: stack}).Emit()
		}
	})
}
