package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"unsafe"

	"corpus/harness"
)

type named struct {
	name  [8]byte
	admin bool
}

type large struct {
	head [40]int64
	tail int64
}

type linked struct {
	next *linked
	n    int64
}

var (
	table  struct{ a, b int32 }
	blocks [2][]byte
)

func must[T any](v T, err error) T {
	harness.Expect(err == nil, "system call")
	return v
}

func mapped(size int) []byte {
	return must(syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE|syscall.MAP_NORESERVE))
}

//go:noinline
func deepen(n int) int {
	var room [64]int
	if room[n%64] = n; n == 0 {
		return 0
	}
	return deepen(n-1) + room[(n+1)%64]
}

//go:noinline
func overrunParameter(value [3]int32, at int) { poke(unsafe.Pointer(&value), at) }

//go:noinline
func widen(p *uint32, n int) (sum int) {
	for _, b := range unsafe.Slice((*byte)(unsafe.Pointer(p)), n) { // FAULT gostack_typed_pointer stack-buffer-overflow
		sum += int(b)
	}
	return sum
}

//go:noinline
func jump(p unsafe.Pointer, offset int) {
	*(*byte)(unsafe.Add(p, offset)) = 1 // FAULT goheap_opaque_far_jump heap-buffer-overflow
}

//go:noinline
func cell(p *int32, i int) int32 {
	return *(*int32)(unsafe.Add(unsafe.Pointer(p), 4*i)) // FAULT goglobal_struct global-buffer-overflow
}

func init() {
	for name, run := range map[string]func(bug bool){
		"gostack_make": func(bug bool) {
			b := make([]byte, 12)
			poke(unsafe.Pointer(&b[0]), pick(bug, 12, 11))
		},
		"gostack_new": func(bug bool) {
			p := new([3]int32)
			poke(unsafe.Pointer(p), pick(bug, 12, 11))
		},
		"gostack_literal": func(bug bool) {
			p := &named{admin: true}
			poke(unsafe.Pointer(p), pick(bug, 9, 8))
		},
		"gostack_parameter": func(bug bool) { overrunParameter([3]int32{}, pick(bug, 12, 11)) },
		"gostack_after_growth": func(bug bool) {
			var cells [12]byte
			sink = deepen(3000)
			runtime.GC()
			poke(unsafe.Pointer(&cells), pick(bug, 12, 11))
		},
		"gostack_after_panic": func(bug bool) {
			var cells [12]byte
			for range 3 {
				func() {
					defer func() { _ = recover() }()
					var inner [40]byte
					poke(unsafe.Pointer(&inner), 39)
					panic("unwind")
				}()
			}
			poke(unsafe.Pointer(&cells), pick(bug, 12, 11))
		},
		"gostack_typed_pointer": func(bug bool) {
			v := uint32(7)
			sink = widen(&v, pick(bug, 5, 4))
		},
		"gostack_slice_underflow": func(bug bool) {
			b := make([]byte, 8)
			sink = int(*(*byte)(unsafe.Add(unsafe.Pointer(&b[0]), pick(bug, -1, 0)))) // FAULT gostack_slice_underflow stack-buffer-overflow
		},
		"goglobal_struct": func(bug bool) { sink = int(cell(&table.a, pick(bug, 2, 1))) },
		"goheap_opaque_far_jump": func(bug bool) {
			blocks[0], blocks[1] = make([]byte, 200), make([]byte, 200)
			distance := int(uintptr(unsafe.Pointer(&blocks[1][0])) - uintptr(unsafe.Pointer(&blocks[0][0])))
			jump(unsafe.Pointer(&blocks[0][0]), pick(bug, distance, 0)+100)
		},
		"goheap_field_beyond_redzone": func(bug bool) {
			for i := range blocks {
				blocks[i] = make([]byte, pick(bug, 200, 328))
			}
			l := (*large)(opaque(unsafe.Pointer(&blocks[0][0])))
			l.tail = 1 // FAULT goheap_field_beyond_redzone heap-buffer-overflow
		},
		"goheap_underflow_straddle": func(bug bool) {
			p := (*uint64)(unsafe.Add(opaque(unsafe.Pointer(&stretched(16, 16)[0])), pick(bug, -1, 1)))
			*p = 1 // FAULT goheap_underflow_straddle heap-buffer-overflow
		},
		"goheap_misaligned": func(bug bool) {
			b := stretched(64, 64)
			(*linked)(unsafe.Pointer(&b[pick(bug, 3, 8)])).next = nil // FAULT goheap_misaligned misaligned-pointer
		},
		"intra_first_field": func(bug bool) {
			var n named
			p := unsafe.Pointer(&n.name[0])
			*(*byte)(unsafe.Add(p, pick(bug, 8, 7))) = 1 // FAULT intra_first_field intra-object-overflow
		},
		"mmap_reused_much_later": func(bug bool) {
			old := mapped(4096)
			if bug {
				syscall.Munmap(old)
			}
			for range 100 {
				mapped(4096)[0] = 1
			}
			old[0] = 1 // FAULT mmap_reused_much_later use-after-munmap
		},
		"mmap_terabyte": func(bug bool) {
			b := mapped(1 << 40)
			if b[1<<39] = 1; bug {
				syscall.Munmap(b)
			}
			sink = int(b[1<<39]) // FAULT mmap_terabyte use-after-munmap
		},
		"mmap_moved_by_mremap": func(bug bool) {
			old, target := mapped(4096), mapped(8192)
			const mayMoveFixed = 3
			moved, second, _ := syscall.Syscall6(syscall.SYS_MREMAP, uintptr(unsafe.Pointer(&old[0])), 4096, 8192, mayMoveFixed, uintptr(unsafe.Pointer(&target[0])), 0)
			harness.Expect(moved == uintptr(unsafe.Pointer(&target[0])), "mremap")
			harness.Expect(second == pick[uintptr](runtime.GOARCH == "arm64", 4096, 8192), "the register that the kernel leaves alone")
			pick(bug, old, target)[5] = 1 // FAULT mmap_moved_by_mremap use-after-munmap
		},
		"syscall_read_too_long": func(bug bool) {
			must(must(os.Open("/dev/zero")).Read(stretched(pick(bug, 15, 16), 16))) // FAULT syscall_read_too_long heap-buffer-overflow
		},
		"syscall_iovec": func(bug bool) {
			vectors := []syscall.Iovec{{Base: &stretched(8, 8)[0], Len: 8}, {Base: &stretched(pick(bug, 7, 8), 8)[0], Len: 8}}
			fd := must(syscall.Open(os.DevNull, syscall.O_WRONLY, 0))
			syscall.Syscall(syscall.SYS_WRITEV, uintptr(fd), uintptr(unsafe.Pointer(&vectors[0])), 2) // FAULT syscall_iovec heap-buffer-overflow
		},
		"syscall_unmapped": func(bug bool) {
			b := mapped(4096)
			if bug {
				syscall.Munmap(b)
			}
			syscall.Write(must(syscall.Open(os.DevNull, syscall.O_WRONLY, 0)), b) // FAULT syscall_unmapped use-after-munmap
		},
		"clean_panic_on_fault": func(bool) { // CLEAN clean_panic_on_fault
			b := mapped(4096)
			syscall.Munmap(b)
			defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
			defer func() {
				fault, ok := recover().(interface{ Addr() uintptr })
				harness.Expect(ok && fault.Addr() == uintptr(unsafe.Pointer(&b[9])), "fault address")
			}()
			sink = int(b[9])
		},
		"clean_page_aligned": func(bool) { // CLEAN clean_page_aligned
			for _, size := range []int{512, 4000, 4096, 8192, 16384, 32768, 1 << 20} {
				for range 10 {
					harness.Expect(uintptr(unsafe.Pointer(&stretched(size, size)[0]))%uintptr(pick(size == 512, 512, 4096)) == 0, "alignment")
				}
			}
		},
		"clean_many_goroutines": func(bool) { // CLEAN clean_many_goroutines
			var started, done sync.WaitGroup
			started.Add(100_000)
			for i := range 100_000 {
				done.Go(func() {
					var cells [21]byte
					started.Done()
					started.Wait()
					if poke(unsafe.Pointer(&cells), 20); i%2 == 0 {
						runtime.Goexit()
					}
				})
			}
			done.Wait()
		},
		"clean_bad_pointer_to_kernel": func(bool) { // CLEAN clean_bad_pointer_to_kernel
			_, _, errno := syscall.Syscall(syscall.SYS_WRITEV, 1, 16, 2)
			harness.Expect(errno == syscall.EFAULT, "errno")
		},
	} {
		harness.Register(name, run)
	}
}
