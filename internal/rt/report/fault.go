package report

import (
	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/mapping"
	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/text"
	"github.com/goasan/goasan/shadow"
)

// GoFault reports a fault in Go code or assembly that would end the program.
func GoFault(addr uintptr) {
	pcs := make([]uintptr, options.MaxContext)
	pcs = pcs[:host.Go.FaultStack(pcs)]
	host.Go.Exclusive(func() { Fault(addr, pcs) })
}

// Explains reports whether a fault at addr is one that goasan has arranged.
//
//go:nosplit
func Explains(addr uintptr) bool {
	_, unmapped := mapping.Unmapped(addr)
	return unmapped || heap.Contains(addr)
}

// Fault reports a hardware fault. The caller is exclusive.
func Fault(addr uintptr, stack []uintptr) {
	f := &Finding{Kind: "SEGV", Action: "ACCESS", Address: addr, Stack: stack, Fatal: true}
	if gone, ok := mapping.Unmapped(addr); ok {
		f.describeUnmapped(gone)
	} else if b := heap.Nearest(addr); b != 0 {
		f.Kind = "heap-buffer-overflow"
		if b.State() == heap.Freed && addr-b.Start() < b.Size() {
			f.Kind = "heap-use-after-free"
		}
		f.describeBlock(addr, b)
	} else if memory.IsReadOnly(addr) {
		f.Kind, f.Action, f.Hint = "write-to-string", "WRITE", stringHint
		f.Where = text.Hex(addr) + " is located in read-only data, where string literals live"
	} else if m, ok := mapping.Latest(addr - sys.PageSize); ok && !isMapped(addr) {
		f.Kind = "heap-buffer-overflow"
		f.locate(addr, m.Start, m.Size, "mapping")
		f.relate("mapped here", m.Stack.PCs())
	} else if shadow.Covers(addr) {
		f.describeOwner(addr, addr)
	} else {
		f.Where = "the pointer is wild: it is outside the address space"
	}
	f.Emit()
}

func isMapped(addr uintptr) bool {
	_, ok := mapping.Latest(addr)
	return ok
}

// Unmapped reports a buffer for the kernel that lies in a removed mapping. The caller is exclusive.
func (a *Access) Unmapped(gone mapping.Range) {
	f := a.finding()
	f.describeUnmapped(gone)
	f.Emit()
}

func (f *Finding) describeUnmapped(gone mapping.Range) {
	f.Kind = "use-after-munmap"
	f.locate(f.Address, gone.Start, gone.Size, "unmapped range")
	f.relate("unmapped here", gone.Stack.PCs())
	if m, ok := gone.Mapped(f.Address); ok {
		f.relate("mapped here", m.Stack.PCs())
	}
	if ranInFinalizer(gone.Stack.PCs()) {
		f.explainEarlyFinalizer("removed the mapping")
	}
}
