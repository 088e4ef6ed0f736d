package main

import "unsafe"

var (
	kept any
	sink int
)

func pick[T any](bug bool, wrong, right T) T {
	if bug {
		return wrong
	}
	return right
}

// stretched returns a view of n bytes over a heap object of size bytes.
//
//go:noinline
func stretched(size, n int) []byte {
	b := make([]byte, size)
	kept = b
	return unsafe.Slice((*byte)(opaque(unsafe.Pointer(&b[0]))), n)
}

//go:noinline
func opaque(p unsafe.Pointer) unsafe.Pointer { return p }

//go:noinline
func poke(p unsafe.Pointer, at int) {
	*(*byte)(unsafe.Add(p, at)) = 1 // FAULT gostack_(make|new|literal|parameter|after_growth|after_panic) stack-buffer-overflow
}
