package sys

// System call numbers.
const (
	SysAccept4          = 288
	SysBind             = 49
	SysChdir            = 80
	SysClockGetres      = 229
	SysClockGettime     = 228
	SysClose            = 3
	SysConnect          = 42
	SysDup              = 32
	SysEpollCtl         = 233
	SysEpollPwait       = 281
	SysExitGroup        = 231
	SysFaccessat        = 269
	SysFallocate        = 285
	SysFchmod           = 91
	SysFcntl            = 72
	SysFdatasync        = 75
	SysFgetxattr        = 193
	SysFlock            = 73
	SysFsetxattr        = 190
	SysFstat            = 5
	SysFstatat          = 262
	SysFstatfs          = 138
	SysFsync            = 74
	SysFtruncate        = 77
	SysGetcwd           = 79
	SysGetdents         = 217
	SysGetpeername      = 52
	SysGetpid           = 39
	SysGetrandom        = 318
	SysGetrlimit        = 97
	SysGetrusage        = 98
	SysGetsockname      = 51
	SysGetsockopt       = 55
	SysGettimeofday     = 96
	SysGetxattr         = 191
	SysIoctl            = 16
	SysLseek            = 8
	SysMadvise          = 28
	SysMincore          = 27
	SysMkdirat          = 258
	SysMmap             = 9
	SysMremap           = 25
	SysMunmap           = 11
	SysNanosleep        = 35
	SysOpenat           = 257
	SysPipe2            = 293
	SysPpoll            = 271
	SysPread            = 17
	SysPreadv           = 295
	SysPreadv2          = 327
	SysPrlimit          = 302
	SysPwrite           = 18
	SysPwritev          = 296
	SysPwritev2         = 328
	SysRead             = 0
	SysReadlinkat       = 267
	SysReadv            = 19
	SysRecvfrom         = 45
	SysRecvmsg          = 47
	SysSchedGetaffinity = 204
	SysSchedSetaffinity = 203
	SysSchedYield       = 24
	SysSendmsg          = 46
	SysSendto           = 44
	SysSetrlimit        = 160
	SysSetsockopt       = 54
	SysSetxattr         = 188
	SysSocketpair       = 53
	SysStatfs           = 137
	SysStatx            = 332
	SysSysinfo          = 99
	SysTimes            = 100
	SysUname            = 63
	SysUnlinkat         = 263
	SysVmsplice         = 278
	SysWait4            = 61
	SysWrite            = 1
	SysWritev           = 20
)

// EpollEventSize is the size of struct epoll_event, which is packed here.
const EpollEventSize = 12

// StatSize is the size of struct stat.
const StatSize = 144
