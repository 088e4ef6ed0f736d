package guard

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/internal/rt/provoke"
	"github.com/goasan/goasan/internal/rt/trace"
	"github.com/goasan/goasan/shadow"
)

// CString checks the bytes that C.GoString is about to read.
func CString[T any](p *T, site shadow.Site) *T {
	hiddenCString(unsafe.Pointer(p), site)
	return p
}

func hiddenCString(p unsafe.Pointer, site shadow.Site) { free[0] = cString(p, site) }

//go:nosplit
func cString(p unsafe.Pointer, site shadow.Site) (_ shadow.Done) {
	if p != nil {
		shadow.Range(p, cStringSize(p), site)
	}
	return
}

//go:nosplit
func cStringSize(p unsafe.Pointer) int {
	return int(shadow.ScanLength(uintptr(p), shadow.AddressLimit, 0))
}

// CStringIn checks that the C string at p ends inside b.
func CStringIn[T any](p *T, b Bounds, site shadow.Site) *T {
	if p != nil {
		hiddenWithin(unsafe.Pointer(p), uintptr(cStringSize(unsafe.Pointer(p))), b, site)
	}
	return p
}

// Viewed takes a slice, string or pointer that unsafe code made from a string,
// and makes writes to the string's bytes errors. A string that was given a copy
// by Lend leads back to its buffer instead.
func Viewed[V any](v V) V {
	hiddenViewed((*unsafe.Pointer)(unsafe.Pointer(&v)))
	return v
}

// ViewedHeader is Viewed for a string that is being taken apart through its header.
func ViewedHeader[H any](header *H) *H {
	hiddenViewed((*unsafe.Pointer)(unsafe.Pointer(header)))
	return header
}

func hiddenViewed(data *unsafe.Pointer) { free[0] = viewed(data) }

//go:noinline
func viewed(data *unsafe.Pointer) (_ shadow.Done) {
	if addr := uintptr(*data); memory.IsLent(addr) {
		*(*uintptr)(unsafe.Pointer(data)) = uintptr(memory.LoanAt(addr).Original(addr))
	} else {
		memory.Freeze(addr)
	}
	return
}

// Lend takes a zero-copy string and, for a sample of calls, returns a copy that
// is compared with the buffer at each use.
func Lend[S any](s S) S {
	hiddenLend((*string)(unsafe.Pointer(&s)))
	return s
}

func hiddenLend(s *string) { free[0] = lend(s) }

//go:noinline
func lend(s *string) (_ shadow.Done) {
	if provoke.Sampled() {
		lent := memory.Lend(unsafe.Pointer(unsafe.StringData(*s)), uintptr(len(*s)), trace.Capture())
		// s is a temporary on the stack, and a plain store keeps its bytes from escaping.
		*(*uintptr)(unsafe.Pointer(s)) = uintptr(lent)
	}
	return
}
