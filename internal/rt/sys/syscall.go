package sys

import "unsafe"

// Arguments of mmap, mremap and madvise; the same on amd64 and arm64.
const (
	ProtNone      = 0
	ProtReadWrite = 3

	MapPrivateAnon    = 0x22
	MapFixed          = 0x10
	MapNoReserve      = 0x4000
	MapFixedNoReplace = 0x100000

	RemapMayMove   = 1
	RemapFixed     = 2
	RemapDontUnmap = 4

	AdviseDontNeed      = 4
	AdviseNoHugePage    = 15
	AdviseDontDump      = 16
	AdvisePopulateWrite = 23 // from Linux 5.14
)

// Error numbers.
const (
	EINTR  = 4
	EBADF  = 9
	ENOMEM = 12
	EEXIST = 17
)

// MaxPage is a multiple of every page size that Linux uses on our platforms.
const MaxPage = 64 << 10

// PageSize is the kernel's.
var PageSize uintptr = 4096

// Syscall enters the kernel without telling the scheduler. See Errno.
func Syscall(number, a1, a2, a3, a4, a5, a6 uintptr) uintptr

// Errno returns the error number in a result of Syscall, or 0.
//
//go:nosplit
func Errno(result uintptr) uintptr {
	if result > ^uintptr(4095) {
		return -result
	}
	return 0
}

// MapAnon maps private memory at addr and returns an error number.
//
//go:nosplit
func MapAnon(addr, n, prot, flags uintptr) uintptr {
	got := Syscall(SysMmap, addr, n, prot, MapPrivateAnon|flags, ^uintptr(0), 0)
	if got == addr || Errno(got) != 0 {
		return Errno(got)
	}
	// Kernels before 4.17 take MapFixedNoReplace as a hint.
	Syscall(SysMunmap, got, n, 0, 0, 0, 0)
	return EEXIST
}

// Advise calls madvise and reports whether it succeeded.
//
//go:nosplit
func Advise(addr, n, advice uintptr) bool { return Syscall(SysMadvise, addr, n, advice, 0, 0, 0) == 0 }

// Write writes all of s to a descriptor and returns an error number.
//
//go:nosplit
func Write(fd uintptr, s string) uintptr {
	for done := uintptr(0); done < uintptr(len(s)); {
		n := Syscall(SysWrite, fd, uintptr(unsafe.Pointer(unsafe.StringData(s)))+done, uintptr(len(s))-done, 0, 0, 0)
		if Errno(n) == 0 {
			done += n
		} else if Errno(n) != EINTR {
			return Errno(n)
		}
	}
	return 0
}

// Exit ends the process at once.
//
//go:nosplit
func Exit(status uintptr) { Syscall(SysExitGroup, status, 0, 0, 0, 0, 0) }

// Fatal prints one line and ends the process.
//
//go:nosplit
func Fatal(message string) {
	Write(2, "goasan: ")
	Write(2, message)
	Write(2, "\n")
	Exit(2)
}

// Pid returns the process id.
func Pid() uintptr { return Syscall(SysGetpid, 0, 0, 0, 0, 0, 0) }
