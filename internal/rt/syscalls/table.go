package syscalls

import "github.com/goasan/goasan/internal/rt/sys"

// shape says how to find the extent of a pointer argument.
type shape uint8

const (
	none     shape = iota
	fixed          // size bytes
	counted        // size bytes times the argument at count
	pointed        // as many bytes as the uint32 that the argument at count points to
	path           // up to a NUL
	vectors        // an iovec array, with the argument at count as its length
	message        // a msghdr
	ioctlArg       // given by the request, the argument at count
)

// buffer is one pointer argument. Arguments are numbered from 0.
type buffer struct {
	shape      shape
	written    bool
	arg, count uint8
	size       uint16
}

// call describes a system call: whether it takes a descriptor first, and its buffers.
type call struct {
	takesFD bool
	buffers [3]buffer
}

const in, out = false, true

// Sizes of kernel structures on 64-bit Linux.
const timespec, rlimit, rusage, statfs, statx, sysinfo, utsname, tms, pollfd = 16, 16, 144, 120, 256, 112, 390, 32, 8

// calls lists the common system calls; any other is passed through.
var calls = [...]call{
	sys.SysRead:      {true, [3]buffer{{counted, out, 1, 2, 1}}},
	sys.SysWrite:     {true, [3]buffer{{counted, in, 1, 2, 1}}},
	sys.SysPread:     {true, [3]buffer{{counted, out, 1, 2, 1}}},
	sys.SysPwrite:    {true, [3]buffer{{counted, in, 1, 2, 1}}},
	sys.SysReadv:     {true, [3]buffer{{vectors, out, 1, 2, 0}}},
	sys.SysWritev:    {true, [3]buffer{{vectors, in, 1, 2, 0}}},
	sys.SysPreadv:    {true, [3]buffer{{vectors, out, 1, 2, 0}}},
	sys.SysPwritev:   {true, [3]buffer{{vectors, in, 1, 2, 0}}},
	sys.SysPreadv2:   {true, [3]buffer{{vectors, out, 1, 2, 0}}},
	sys.SysPwritev2:  {true, [3]buffer{{vectors, in, 1, 2, 0}}},
	sys.SysVmsplice:  {true, [3]buffer{{vectors, in, 1, 2, 0}}},
	sys.SysIoctl:     {true, [3]buffer{{ioctlArg, out, 2, 1, 0}}},
	sys.SysGetdents:  {true, [3]buffer{{counted, out, 1, 2, 1}}},
	sys.SysFstat:     {true, [3]buffer{{fixed, out, 1, 0, sys.StatSize}}},
	sys.SysFstatfs:   {true, [3]buffer{{fixed, out, 1, 0, statfs}}},
	sys.SysFgetxattr: {true, [3]buffer{{path, in, 1, 0, 0}, {counted, out, 2, 3, 1}}},
	sys.SysFsetxattr: {true, [3]buffer{{path, in, 1, 0, 0}, {counted, in, 2, 3, 1}}},
	sys.SysLseek:     {takesFD: true},
	sys.SysFcntl:     {takesFD: true},
	sys.SysFsync:     {takesFD: true},
	sys.SysFdatasync: {takesFD: true},
	sys.SysFtruncate: {takesFD: true},
	sys.SysFallocate: {takesFD: true},
	sys.SysFchmod:    {takesFD: true},
	sys.SysFlock:     {takesFD: true},
	sys.SysDup:       {takesFD: true},

	sys.SysOpenat:     {false, [3]buffer{{path, in, 1, 0, 0}}},
	sys.SysUnlinkat:   {false, [3]buffer{{path, in, 1, 0, 0}}},
	sys.SysMkdirat:    {false, [3]buffer{{path, in, 1, 0, 0}}},
	sys.SysFaccessat:  {false, [3]buffer{{path, in, 1, 0, 0}}},
	sys.SysChdir:      {false, [3]buffer{{path, in, 0, 0, 0}}},
	sys.SysFstatat:    {false, [3]buffer{{path, in, 1, 0, 0}, {fixed, out, 2, 0, sys.StatSize}}},
	sys.SysStatx:      {false, [3]buffer{{path, in, 1, 0, 0}, {fixed, out, 4, 0, statx}}},
	sys.SysStatfs:     {false, [3]buffer{{path, in, 0, 0, 0}, {fixed, out, 1, 0, statfs}}},
	sys.SysReadlinkat: {false, [3]buffer{{path, in, 1, 0, 0}, {counted, out, 2, 3, 1}}},
	sys.SysGetxattr:   {false, [3]buffer{{path, in, 0, 0, 0}, {path, in, 1, 0, 0}, {counted, out, 2, 3, 1}}},
	sys.SysSetxattr:   {false, [3]buffer{{path, in, 0, 0, 0}, {path, in, 1, 0, 0}, {counted, in, 2, 3, 1}}},
	sys.SysGetcwd:     {false, [3]buffer{{counted, out, 0, 1, 1}}},
	sys.SysPipe2:      {false, [3]buffer{{fixed, out, 0, 0, 8}}},

	sys.SysSocketpair:  {false, [3]buffer{{fixed, out, 3, 0, 8}}},
	sys.SysBind:        {true, [3]buffer{{counted, in, 1, 2, 1}}},
	sys.SysConnect:     {true, [3]buffer{{counted, in, 1, 2, 1}}},
	sys.SysAccept4:     {true, [3]buffer{{pointed, out, 1, 2, 0}}},
	sys.SysGetsockname: {true, [3]buffer{{pointed, out, 1, 2, 0}}},
	sys.SysGetpeername: {true, [3]buffer{{pointed, out, 1, 2, 0}}},
	sys.SysSetsockopt:  {true, [3]buffer{{counted, in, 3, 4, 1}}},
	sys.SysGetsockopt:  {true, [3]buffer{{pointed, out, 3, 4, 0}}},
	sys.SysSendto:      {true, [3]buffer{{counted, in, 1, 2, 1}, {counted, in, 4, 5, 1}}},
	sys.SysRecvfrom:    {true, [3]buffer{{counted, out, 1, 2, 1}, {pointed, out, 4, 5, 0}}},
	sys.SysSendmsg:     {true, [3]buffer{{message, in, 1, 0, 0}}},
	sys.SysRecvmsg:     {true, [3]buffer{{message, out, 1, 0, 0}}},
	sys.SysPpoll:       {false, [3]buffer{{counted, out, 0, 1, pollfd}, {fixed, in, 2, 0, timespec}}},
	sys.SysEpollCtl:    {true, [3]buffer{{fixed, in, 3, 0, sys.EpollEventSize}}},
	sys.SysEpollPwait:  {true, [3]buffer{{counted, out, 1, 2, sys.EpollEventSize}}},

	sys.SysGetrandom:        {false, [3]buffer{{counted, out, 0, 1, 1}}},
	sys.SysGetrlimit:        {false, [3]buffer{{fixed, out, 1, 0, rlimit}}},
	sys.SysSetrlimit:        {false, [3]buffer{{fixed, in, 1, 0, rlimit}}},
	sys.SysPrlimit:          {false, [3]buffer{{fixed, in, 2, 0, rlimit}, {fixed, out, 3, 0, rlimit}}},
	sys.SysGetrusage:        {false, [3]buffer{{fixed, out, 1, 0, rusage}}},
	sys.SysSysinfo:          {false, [3]buffer{{fixed, out, 0, 0, sysinfo}}},
	sys.SysUname:            {false, [3]buffer{{fixed, out, 0, 0, utsname}}},
	sys.SysTimes:            {false, [3]buffer{{fixed, out, 0, 0, tms}}},
	sys.SysGettimeofday:     {false, [3]buffer{{fixed, out, 0, 0, timespec}}},
	sys.SysClockGettime:     {false, [3]buffer{{fixed, out, 1, 0, timespec}}},
	sys.SysClockGetres:      {false, [3]buffer{{fixed, out, 1, 0, timespec}}},
	sys.SysNanosleep:        {false, [3]buffer{{fixed, in, 0, 0, timespec}, {fixed, out, 1, 0, timespec}}},
	sys.SysWait4:            {false, [3]buffer{{fixed, out, 1, 0, 4}, {fixed, out, 3, 0, rusage}}},
	sys.SysSchedGetaffinity: {false, [3]buffer{{counted, out, 2, 1, 1}}},
	sys.SysSchedSetaffinity: {false, [3]buffer{{counted, in, 2, 1, 1}}},
}

// ioctlBuffer returns the size and direction of a request's argument, or size 0.
func ioctlBuffer(request uint32) (size uintptr, written bool) {
	const termios, winsize = 36, 8
	switch request {
	case 0x5401: // TCGETS
		return termios, out
	case 0x5402, 0x5403, 0x5404: // TCSETS, TCSETSW, TCSETSF
		return termios, in
	case 0x5413: // TIOCGWINSZ
		return winsize, out
	case 0x5414: // TIOCSWINSZ
		return winsize, in
	case 0x540f, 0x5411, 0x5415, 0x541b, 0x5429: // TIOCGPGRP, TIOCOUTQ, TIOCMGET, FIONREAD, TIOCGSID
		return 4, out
	case 0x5410, 0x5416, 0x5417, 0x5418, 0x5420, 0x5421: // TIOCSPGRP, TIOCMBIS, TIOCMBIC, TIOCMSET, TIOCPKT, FIONBIO
		return 4, in
	case 0x400454ca: // TUNSETIFF says int but takes an ifreq, of which callers pass less
		return 0, in
	case 0x80081270, 0x80086601, 0x80087601: // BLKBSZGET, FS_IOC_GETFLAGS, FS_IOC_GETVERSION say long but move an int
		return 4, out
	case 0x40081271, 0x40086602, 0x40087602: // their setters
		return 4, in
	}
	// Other requests encode a direction in their top two bits, then a size.
	if request>>30 == 0 {
		return 0, in
	}
	return uintptr(request >> 16 & 0x3fff), request>>31 != 0
}
