package main

/*
#include <stdint.h>
static int first_byte(uintptr_t address) { return *(const char *)address; } // FAULT latent_far_caller use-after-gc
*/
import "C"

import (
	"runtime"
	"unsafe"

	"corpus/harness"
)

var escaped []byte

//go:noinline
func newBytes() []byte {
	escaped = make([]byte, 64)
	defer func() { escaped = nil }()
	return escaped
}

//go:noinline
func firstByteBelow(depth int, b []byte) int {
	if depth > 0 {
		return firstByteBelow(depth-1, b)
	}
	return int(C.first_byte(C.uintptr_t(uintptr(unsafe.Pointer(&b[0])))))
}

// The window has run often by the time a distant caller first lets go of the buffer.
func init() {
	harness.Register("latent_far_caller", func(bug bool) {
		kept := newBytes()
		for range 100 {
			firstByteBelow(10, kept)
		}
		runtime.KeepAlive(kept)
		last := newBytes()
		if !bug {
			defer runtime.KeepAlive(last)
		}
		firstByteBelow(10, last)
	})
}
