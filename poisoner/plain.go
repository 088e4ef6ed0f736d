//go:build !goasan_hooks

package poisoner

import "unsafe"

const enabled = false

func poison(unsafe.Pointer, uintptr)                              {}
func unpoison(unsafe.Pointer, uintptr)                            {}
func addressable(_ unsafe.Pointer, size uintptr) uintptr          { return size }
func annotateContainer(unsafe.Pointer, uintptr, uintptr, uintptr) {}
func allocated(unsafe.Pointer, uintptr)                           {}
func freed(unsafe.Pointer, uintptr)                               {}
