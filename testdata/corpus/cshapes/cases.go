package main

// #cgo CFLAGS: -w -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free
// #cgo CXXFLAGS: -w -std=c++17
// #include <stdlib.h>
// #include "shapes.h"
import "C"

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"corpus/harness"
)

func flag(bug bool) C.int {
	if bug {
		return 1
	}
	return 0
}

func freeAndCount(p unsafe.Pointer, now bool) int32 {
	if now {
		C.free(p)
	}
	return 1
}

func init() {
	for name, run := range map[string]func(bug bool){
		"cxx_mismatch":         func(bug bool) { C.cxx_mismatch(flag(bug)) },
		"cxx_use_after_delete": func(bug bool) { C.cxx_use_after_delete(flag(bug)) },
		"cxx_vector_overflow":  func(bug bool) { C.cxx_vector_overflow(flag(bug)) },
		"c_unaligned_load":     func(bug bool) { C.c_unaligned_load(flag(bug)) },
		"c_vector_load":        func(bug bool) { C.c_vector_load(flag(bug)) },
		"c_struct_copy":        func(bug bool) { C.c_struct_copy(flag(bug)) },
		"c_printf_freed":       func(bug bool) { C.c_printf_freed(flag(bug)) },
		"c_use_after_munmap":   func(bug bool) { C.c_use_after_munmap(flag(bug)) },
		"c_poison_interface":   func(bug bool) { C.c_poison_interface(flag(bug)) },
		"uaf_freed_by_the_value": func(bug bool) {
			p := (*int32)(C.malloc(4))
			*p = 1
			*p = freeAndCount(unsafe.Pointer(p), bug) // FAULT uaf_freed_by_the_value heap-use-after-free
			C.free(unsafe.Pointer(p))
		},
		"uaf_huge_block": func(bug bool) {
			p := C.malloc(200 << 20)
			freeAndCount(p, bug)
			*(*byte)(unsafe.Add(p, 150<<20)) = 1 // FAULT uaf_huge_block heap-use-after-free
			C.free(p)
		},
		"leak_single_block_at_exit": func(bug bool) {
			freeAndCount(unsafe.Pointer(C.CString("once")), !bug) // FAULT leak_single_block_at_exit memory-leak
			os.Stdout.WriteString("finished\n")
			os.Exit(0)
		},
		"leak_cycle": func(bug bool) {
			func() {
				var ring [2]*unsafe.Pointer
				for i := range ring {
					ring[i] = (*unsafe.Pointer)(C.calloc(1, 8)) // FAULT leak_cycle memory-leak
				}
				*ring[0], *ring[1] = unsafe.Pointer(ring[1]), unsafe.Pointer(ring[0])
				freeAndCount(unsafe.Pointer(ring[0]), !bug)
				freeAndCount(unsafe.Pointer(ring[1]), !bug)
			}()
		},
		"clean_finalizers_do_not_run_at_exit": func(bool) { // CLEAN clean_finalizers_do_not_run_at_exit
			owner := &struct{ p unsafe.Pointer }{C.malloc(8)}
			runtime.AddCleanup(owner, func(unsafe.Pointer) { os.Exit(9) }, owner.p)
		},
		"clean_errno_from_calloc": func(bool) { // CLEAN clean_errno_from_calloc
			p, err := C.calloc(1<<62, 8)
			harness.Expect(p == nil && err == syscall.ENOMEM, "errno")
		},
		"clean_exceptions":         func(bool) { harness.Expect(C.cxx_throw_through_frames() == 50, "catches") }, // CLEAN clean_exceptions
		"clean_bad_alloc":          func(bool) { harness.Expect(C.cxx_out_of_memory() == 1, "bad_alloc") },       // CLEAN clean_bad_alloc
		"clean_fork":               func(bool) { harness.Expect(C.c_fork_and_allocate() == 0, "children") },      // CLEAN clean_fork
		"clean_signal_jump":        func(bool) { harness.Expect(C.c_signal_jump() == 100, "jumps") },             // CLEAN clean_signal_jump
		"clean_allocator_contract": func(bool) { harness.Expect(C.c_allocator_contract() == 0, "promises") },     // CLEAN clean_allocator_contract
		"clean_held_in_register":   func(bool) { C.c_hold_in_register() },                                        // CLEAN clean_held_in_register
		"clean_thread_exit":        func(bool) { harness.Expect(C.c_thread_exits_deep() == 0, "threads") },       // CLEAN clean_thread_exit
		"clean_dlopen":             func(bool) { harness.Expect(C.c_dlopen() == 1, "dlopen") },                   // CLEAN clean_dlopen
	} {
		harness.Register(name, run)
	}
}
