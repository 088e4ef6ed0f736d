//go:build goasan_hooks

package syscall

import _ "unsafe" // for go:linkname

//go:linkname goasanSyscallHook runtime.goasanSyscallHook
func goasanSyscallHook(number, a1, a2, a3, a4, a5, a6 uintptr) (result, second, errno uintptr, done bool)
