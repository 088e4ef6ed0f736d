package syscalls

import (
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/report"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/trace"
)

// closedByFinalizer holds, for each descriptor, the finalizer that last closed it.
var closedByFinalizer [4096]trace.ID

func noteClose(fd uintptr) {
	if fd >= uintptr(len(closedByFinalizer)) {
		return
	}
	closedByFinalizer[fd] = 0
	if host.Go.InFinalizer() {
		closedByFinalizer[fd] = trace.Capture()
	}
}

// reportClosed reports a descriptor that is still closed; an open one has been reissued.
func reportClosed(fd uintptr) {
	const getFlags = 1
	closed := closedByFinalizer[fd]
	closedByFinalizer[fd] = 0
	if sys.Errno(sys.Syscall(sys.SysFcntl, fd, getFlags, 0, 0, 0, 0)) == sys.EBADF && !host.Go.InFinalizer() {
		used := trace.Capture()
		host.Go.Exclusive(func() { report.ClosedDescriptor(fd, used, closed) })
	}
}
