// Package syscalls sees every system call that Go code makes through package
// syscall or golang.org/x/sys/unix. It checks the buffers that the kernel will
// touch, and hands the calls that change mappings to package mapping.
package syscalls

import (
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/mapping"
	"github.com/goasan/goasan/internal/rt/provoke"
	"github.com/goasan/goasan/internal/rt/report"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

// Inspect reports whether Attend has work to do. It runs on the system stack,
// because the arguments may be addresses on the goroutine's, which must not move.
func Inspect(s *host.Syscall) bool {
	switch s.Number {
	case sys.SysMmap, sys.SysMunmap, sys.SysMremap:
		return true
	case sys.SysClose:
		return provoke.Enabled
	}
	if s.Number >= uintptr(len(calls)) {
		return false
	}
	c := &calls[s.Number]
	for _, b := range c.buffers {
		b.check(s)
	}
	return s.Size != 0 || c.takesFD && s.Args[0] < uintptr(len(closedByFinalizer)) && closedByFinalizer[s.Args[0]] != 0
}

// Attend makes a mapping call, or reports what Inspect has found.
func Attend(s *host.Syscall) {
	switch {
	case s.Number == sys.SysMmap:
		s.Result, s.Done = mapping.Map(&s.Args, true, trace.Capture()), true
	case s.Number == sys.SysMunmap:
		s.Result, s.Done = mapping.Unmap(s.Args[0], s.Args[1], trace.Capture()), true
	case s.Number == sys.SysMremap:
		s.Result, s.Done = mapping.Remap(&s.Args, true, trace.Capture()), true
	case s.Number == sys.SysClose:
		noteClose(s.Args[0])
	case s.Size == 0:
		reportClosed(s.Args[0])
	default:
		reportBuffer(s)
	}
}

func reportBuffer(s *host.Syscall) {
	a := report.Access{Size: s.Size, Site: s.Site, Reason: shadow.State(s.Reason), Stack: trace.Capture()}
	addr, bad := s.Addr, s.Bad
	report.OnSteadyStack(s.StackLo, s.StackHi, func(follow func(uintptr) uintptr) {
		a.Addr, a.Bad = follow(addr), follow(bad)
		if gone, ok := mapping.Unmapped(addr); ok {
			a.Unmapped(gone)
		} else {
			a.Emit()
		}
	})
}

func (b buffer) check(s *host.Syscall) {
	addr, count := s.Args[b.arg], s.Args[b.count]
	switch b.shape {
	case none:
	case fixed:
		touch(s, addr, uintptr(b.size), b.written)
	case counted:
		touch(s, addr, uintptr(b.size)*count, b.written)
	case pointed:
		if readable(s, count, 4) {
			touch(s, addr, uintptr(*sys.At[uint32](count)), b.written)
		}
	case path:
		if readable(s, addr, 1) {
			touch(s, addr, shadow.ScanLength(addr, sys.PageSize-addr%sys.PageSize, 0), in)
		}
	case ioctlArg:
		size, written := ioctlBuffer(uint32(count))
		touch(s, addr, size, written)
	case vectors:
		checkVectors(s, addr, count, b.written)
	case message:
		// struct msghdr: name, its length, iovecs, their count, control, its length, flags.
		if readable(s, addr, 52) {
			touch(s, *sys.Word(addr), uintptr(*sys.At[uint32](addr + 8)), b.written)
			checkVectors(s, *sys.Word(addr + 16), *sys.Word(addr + 24), b.written)
			touch(s, *sys.Word(addr + 32), *sys.Word(addr + 40), b.written)
		}
	}
}

func checkVectors(s *host.Syscall, addr, count uintptr, written bool) {
	const most = 1024
	for i := uintptr(0); count <= most && i < count && readable(s, addr+i*16, 16); i++ {
		touch(s, *sys.Word(addr + i*16), *sys.Word(addr + i*16 + 8), written)
	}
}

// readable checks a range and reports whether it is safe to look inside. A
// program may pass a wild pointer and expect EFAULT, so only known memory is.
func readable(s *host.Syscall, addr, size uintptr) bool {
	touch(s, addr, size, in)
	_, static, _, staticEnd := host.Go.Sections()
	return s.Size == 0 && (s.SP <= addr && addr < s.StackHi || shadow.InSlot(addr) || static <= addr && addr < staticEnd)
}

func touch(s *host.Syscall, addr, size uintptr, written bool) {
	// The kernel moves at most 2 GiB in one call.
	if size = min(size, 1<<31); s.Size != 0 || addr == 0 || size == 0 || addr >= shadow.AddressLimit {
		return
	}
	a := report.Access{Addr: addr, Size: size}
	if written {
		a.Site = shadow.Write
	}
	if !shadow.Clean(addr, size) && a.Judge(s.SP, s.StackHi) || isUnmapped(addr) {
		s.Addr, s.Size, s.Site, s.Bad, s.Reason = addr, size, a.Site, a.Bad, byte(a.Reason)
	}
}

func isUnmapped(addr uintptr) bool {
	if shadow.InGoHeap(addr) || shadow.InSlot(addr) {
		return false
	}
	_, unmapped := mapping.Unmapped(addr)
	return unmapped
}
