// Package boot assembles the runtime. Every rewritten package imports it.
package boot

import (
	_ "unsafe" // for go:linkname

	"github.com/goasan/goasan/internal/rt/cbridge"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/leak"
	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/internal/rt/options"
	"github.com/goasan/goasan/internal/rt/provoke"
	"github.com/goasan/goasan/internal/rt/report"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/syscalls"
	"github.com/goasan/goasan/shadow"
)

// Tool is the definition of host.Tool. The linker fills it in, so it works from
// the process's first instruction.
//
//go:linkname Tool goasan_tool
var Tool = host.Hooks{
	MapShadow: shadow.Map,
	Start:     start,
	Exit:      exit,

	SpanMade:  memory.SpanMade,
	Allocated: memory.Allocated,
	Swept:     memory.Swept,

	StackMade:   memory.StackMade,
	StackFreed:  memory.StackFreed,
	StackCopied: memory.StackCopied,
	CUnwound:    memory.CUnwound,

	Fault:  report.GoFault,
	CFault: cbridge.FaultHandler,

	InspectSyscall: syscalls.Inspect,
	AttendSyscall:  syscalls.Attend,

	BadAccess:   report.BadAccess,
	InOneObject: memory.InOneObject,
}

func start() {
	sys.PageSize = host.Go.PageSize()
	report.Configure()
	provoke.Start()
	cbridge.Start()
}

func exit(status int, callerSP uintptr) {
	if status == 0 && options.Current.DetectLeaks && cbridge.Active() {
		leak.Check(callerSP)
	}
	host.Go.Exclusive(func() { report.Finish(status) })
}
