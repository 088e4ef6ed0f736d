package main

// #include <stdlib.h>
// typedef struct { int count; } tally;
import "C"

import (
	"os"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"corpus/harness"
)

type wrapper struct{ native *C.tally }

//go:noinline
func newWrapper() *wrapper {
	w := &wrapper{(*C.tally)(C.calloc(1, C.sizeof_tally))}
	runtime.SetFinalizer(w, func(w *wrapper) { C.free(unsafe.Pointer(w.native)) })
	return w
}

func (w *wrapper) count(keep bool) int {
	if keep {
		defer runtime.KeepAlive(w)
		return int(w.native.count)
	}
	return w.countAlone()
}

//go:noinline
func (w *wrapper) countAlone() int {
	return int(w.native.count) // FAULT latent_field_of_c_struct heap-use-after-free
}

// draw hands the block to libc code that has no checks.
//
//go:noinline
func (w *wrapper) draw() {
	C.rand_r((*C.uint)(unsafe.Pointer(w.native))) // FAULT latent_prebuilt_library heap-use-after-free
}

type handle struct{ address uintptr }

var pinned *[4]int64

//go:noinline
func newHandle(keep bool) *handle {
	if pinned = new([4]int64); !keep {
		defer func() { pinned = nil }()
	}
	return &handle{uintptr(unsafe.Pointer(pinned))}
}

//go:noinline
func openZero() *os.File {
	f, err := os.Open("/dev/zero")
	harness.Expect(err == nil, "open")
	return f
}

func init() {
	harness.Register("latent_field_of_c_struct", func(bug bool) {
		if bug {
			newWrapper().countAlone()
		} else {
			newWrapper().count(true)
		}
	})
	harness.Register("latent_prebuilt_library", func(bug bool) {
		w := newWrapper()
		if !bug {
			defer runtime.KeepAlive(w)
		}
		w.draw()
	})
	harness.Register("latent_address_in_field", func(bug bool) {
		h := newHandle(!bug)
		harness.Expect(*(*int64)(unsafe.Pointer(h.address)) == 0, "value") // FAULT latent_address_in_field use-after-gc
	})
	harness.Register("latent_descriptor", func(bug bool) {
		if bug {
			syscall.Read(int(openZero().Fd()), make([]byte, 1)) // FAULT latent_descriptor use-after-gc
			return
		}
		f := openZero()
		syscall.Read(int(f.Fd()), make([]byte, 1))
		runtime.KeepAlive(f)
	})
	harness.Register("clean_finalizer_wants_our_lock", func(bool) { // CLEAN clean_finalizer_wants_our_lock
		var mu sync.Mutex
		mu.Lock()
		defer mu.Unlock()
		for range 50 {
			runtime.SetFinalizer(new([32]byte), func(*[32]byte) { mu.Lock(); defer mu.Unlock() })
			newWrapper().count(true)
		}
	})
}
