package sys

// System call numbers.
const (
	SysAccept4          = 242
	SysBind             = 200
	SysChdir            = 49
	SysClockGetres      = 114
	SysClockGettime     = 113
	SysClose            = 57
	SysConnect          = 203
	SysDup              = 23
	SysEpollCtl         = 21
	SysEpollPwait       = 22
	SysExitGroup        = 94
	SysFaccessat        = 48
	SysFallocate        = 47
	SysFchmod           = 52
	SysFcntl            = 25
	SysFdatasync        = 83
	SysFgetxattr        = 10
	SysFlock            = 32
	SysFsetxattr        = 7
	SysFstat            = 80
	SysFstatat          = 79
	SysFstatfs          = 44
	SysFsync            = 82
	SysFtruncate        = 46
	SysGetcwd           = 17
	SysGetdents         = 61
	SysGetpeername      = 205
	SysGetpid           = 172
	SysGetrandom        = 278
	SysGetrlimit        = 163
	SysGetrusage        = 165
	SysGetsockname      = 204
	SysGetsockopt       = 209
	SysGettimeofday     = 169
	SysGetxattr         = 8
	SysIoctl            = 29
	SysLseek            = 62
	SysMadvise          = 233
	SysMincore          = 232
	SysMkdirat          = 34
	SysMmap             = 222
	SysMremap           = 216
	SysMunmap           = 215
	SysNanosleep        = 101
	SysOpenat           = 56
	SysPipe2            = 59
	SysPpoll            = 73
	SysPread            = 67
	SysPreadv           = 69
	SysPreadv2          = 286
	SysPrlimit          = 261
	SysPwrite           = 68
	SysPwritev          = 70
	SysPwritev2         = 287
	SysRead             = 63
	SysReadlinkat       = 78
	SysReadv            = 65
	SysRecvfrom         = 207
	SysRecvmsg          = 212
	SysSchedGetaffinity = 123
	SysSchedSetaffinity = 122
	SysSchedYield       = 124
	SysSendmsg          = 211
	SysSendto           = 206
	SysSetrlimit        = 164
	SysSetsockopt       = 208
	SysSetxattr         = 5
	SysSocketpair       = 199
	SysStatfs           = 43
	SysStatx            = 291
	SysSysinfo          = 179
	SysTimes            = 153
	SysUname            = 160
	SysUnlinkat         = 35
	SysVmsplice         = 75
	SysWait4            = 260
	SysWrite            = 64
	SysWritev           = 66
)

// EpollEventSize is the size of struct epoll_event.
const EpollEventSize = 16

// StatSize is the size of struct stat.
const StatSize = 128
