//go:build goasan_hooks

package runtime

import (
	"internal/runtime/sys"
	"internal/runtime/syscall/linux"
	"internal/stringslite"
	"unsafe"
)

var (
	goasanPid      int
	goasanInitDone bool
)

func init() {
	if goasanHooks.Start != nil {
		goasanPid = getpid()
		goasanRestoreCompilers()
		goasanHooks.Start()
	}
}

// goasanRestoreCompilers takes goasan's wrappers out of CC and CXX, so that a
// test that builds C of its own sees the environment that its user set.
func goasanRestoreCompilers() {
	if gogetenv("GOASAN_WRAPPED") == "" {
		return
	}
	kept := make([]string, 0, len(envs))
	for _, entry := range envs {
		switch {
		case stringslite.HasPrefix(entry, "GOASAN_WRAPPED_"):
			kept = append(kept, entry[len("GOASAN_WRAPPED_"):])
		case !stringslite.HasPrefix(entry, "GOASAN_WRAPPED=") && !stringslite.HasPrefix(entry, "CC=") && !stringslite.HasPrefix(entry, "CXX="):
			kept = append(kept, entry)
		}
	}
	envs = kept
}

//go:noinline
func goasanExit(status int) {
	if goasanHooks.Exit != nil && getpid() == goasanPid {
		goasanHooks.Exit(status, sys.GetCallerSP())
	}
}

// goasanFault sees each fault that is about to become a panic or a crash.
func goasanFault(gp *g) {
	const protectionFault = 0x80
	isNil := gp.sigcode1 < 0x1000 && gp.sigcode0 != protectionFault
	if goasanArmed && gp.sig == _SIGSEGV && !isNil && !gp.paniconfault {
		goasanHooks.Fault(gp.sigcode1)
	}
}

// goasanCFault turns a fault in C on memory that goasan protects into a call of its reporter.
//
//go:nosplit
func goasanCFault(sig uint32, info *siginfo, ctx unsafe.Pointer) bool {
	if sig != _SIGSEGV || !goasanArmed {
		return false
	}
	c := &sigctxt{info, ctx}
	pc := c.sigpc()
	if c.sigFromUser() || firstmoduledata.text <= pc && pc < firstmoduledata.etext {
		return false
	}
	handler := goasanHooks.CFault(uintptr(info.si_addr))
	if handler != 0 {
		goasanRedirect(c, handler, pc+1)
	}
	return handler != 0
}

// goasanSyscallHook runs first in package syscall's raw entry points. Only a
// mapping call or an error can make the stack move.
//
//go:linkname goasanSyscallHook
//go:nosplit
func goasanSyscallHook(number, a1, a2, a3, a4, a5, a6 uintptr) (result, second, errno uintptr, done bool) {
	gp := getg()
	if !goasanArmed || gp != gp.m.curg || gp.syscallsp != 0 || gp.stackguard0 == stackFork {
		return 0, 0, 0, false
	}
	var call goasanSyscall
	call.Number, call.StackLo, call.SP, call.StackHi = number, gp.stack.lo, sys.GetCallerSP(), gp.stack.hi
	call.Args[0], call.Args[1], call.Args[2], call.Args[3], call.Args[4], call.Args[5] = a1, a2, a3, a4, a5, a6
	p := (*goasanSyscall)(noescape(unsafe.Pointer(&call)))
	attend := false
	systemstack(func() { attend = goasanHooks.InspectSyscall(p) })
	if !attend {
		return 0, 0, 0, false
	}
	return goasanAttendSyscall(p)
}

// goasanAttendSyscall is apart so that its frame does not count against the nosplit limit.
//
//go:noinline
func goasanAttendSyscall(call *goasanSyscall) (result, second, errno uintptr, done bool) {
	goasanHooks.AttendSyscall(call)
	if moved := getg().stack.hi - call.StackHi; moved != 0 && !call.Done {
		for i := range call.Args {
			if a := &call.Args[i]; call.StackLo <= *a && *a < call.StackHi {
				*a, call.Done = *a+moved, true
			}
		}
		if a := &call.Args; call.Done {
			result, second, errno = linux.Syscall6(call.Number, a[0], a[1], a[2], a[3], a[4], a[5])
			return result, second, errno, true
		}
	}
	if call.Result > ^uintptr(4095) {
		return ^uintptr(0), 0, -call.Result, call.Done
	}
	// The second result is an argument's register, which the kernel leaves alone.
	if second = call.Args[2]; GOARCH == "arm64" {
		second = call.Args[1]
	}
	return call.Result, second, 0, call.Done
}
