package shadow

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/host"
)

// The checks below take a slice or a string of any type and return it. They
// read its header in place, so one body serves both, and type parameters that
// allow both. The site holds the size of one element.

// header is the start of a slice or a string.
type header struct {
	data Pointer
	len  int
}

// Len is len where the program may have shadowed that name.
func Len[S any](s S) int { return (*header)(Pointer(&s)).len }

// SizeOfElem returns the size part of a site, for a type the rewriter cannot measure.
func SizeOfElem[S ~[]E, E any](s S) Site { return unsafe.Sizeof(s[0]) << SizeShift }

// Whole checks every element of s.
func Whole[S any](s S, site Site) S {
	whole(*(*header)(Pointer(&s)), site)
	return s
}

// Suffix checks every byte of s, to which suffix is about to be added.
func Suffix[S any](s, suffix S, site Site) S {
	whole(*(*header)(Pointer(&s)), site)
	return suffix
}

// First checks the first n elements of s, or all if there are fewer.
func First[S any](s S, n int, site Site) S {
	first(*(*header)(Pointer(&s)), n, site)
	return s
}

// Exactly checks s if it has n elements, as a comparison for equality would read it.
func Exactly[S any](s S, n int, site Site) S {
	exactly(*(*header)(Pointer(&s)), n, site)
	return s
}

// AtMost checks s if it has no more than n elements.
func AtMost[S any](s S, n int, site Site) S {
	atMost(*(*header)(Pointer(&s)), n, site)
	return s
}

// Elem checks element i of s, unless indexing is about to panic.
func Elem[S any](s S, i int, site Site) S {
	elem(*(*header)(Pointer(&s)), i, site)
	return s
}

// Rune checks the UTF-8 sequence at offset i of s.
func Rune[S any](s S, i int, site Site) S {
	hiddenRune(*(*header)(Pointer(&s)), i, site)
	return s
}

// Found checks the bytes of s that a search has read to return index i, or -1.
func Found[S any](i int, s S, site Site) int {
	found(*(*header)(Pointer(&s)), i, site)
	return i
}

// Room checks what appending n elements touches: the spare capacity, or all of
// s if it has to be copied.
func Room[S ~[]E, E any](s S, n int, site Site) S {
	room(Pointer(unsafe.SliceData(s)), len(s), cap(s), n, site)
	return s
}

// Head checks the first byte of s, if it has one.
func Head[S any](s S, site Site) S {
	head(*(*header)(Pointer(&s)), site)
	return s
}

// Number checks the first bytes of s, as many as the site's size and at most 8,
// unless reading a number from it is about to panic.
func Number(s []byte, site Site) []byte {
	free[0] = number(s, site)
	return s
}

// Integer is any type that can be an index.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Char is Elem for a string.
func Char[S ~string](s S, i int, site Site) S {
	stringByte(string(s), uintptr(i), site)
	return s
}

// Byte is a checked s[i], for an index that cannot be evaluated twice.
func Byte[S ~string, I Integer](s S, i I, site Site) byte {
	stringByte(string(s), uintptr(i), site)
	return s[i]
}

// Counted checks n bytes at p, and returns its operands as the arguments of a call.
func Counted[P any, N Integer](p P, n N, site Site) (P, N) {
	whole(header{*(*Pointer)(Pointer(&p)), int(n)}, site)
	return p, n
}

// Data returns the address of the first element of s.
func Data[S any](s S) Pointer { return (*header)(Pointer(&s)).data }

// Intact reports, in constant time, that all of s may be read and written.
// It may say false of a good slice.
func Intact[S any](s S, site Site) bool { return intact(*(*header)(Pointer(&s)), site) }

// IntactAt is Intact for what p points to, with the size in the site.
func IntactAt(p Pointer, site Site) bool { return intact(header{p, 1}, site) }

func whole(h header, site Site)             { free[0] = span(h.data, h.len, site) }
func first(h header, n int, site Site)      { free[0] = span(h.data, min(h.len, n), site) }
func hiddenRune(h header, i int, site Site) { free[0] = runeAt(h, i, site) }
func found(h header, i int, site Site) {
	free[0] = span(h.data, int(min(uint(i), uint(h.len-1))+1), site)
}
func offset(p Pointer, i int, site Site) Pointer { return unsafe.Add(p, uintptr(i)*(site>>SizeShift)) }

// span settles a short range well inside a buffer without a call. The sign bits stand for
// comparisons, which the compiler would turn into a bool the long way. An empty
// range may have any address, so it looks at the shadow of address 0.
func span(p Pointer, n int, site Site) (_ Done) {
	free[0] = rangeIf((7*Granule-uintptr(n)*(site>>SizeShift))>>63|
		*(*uintptr)(unsafe.Add(nil, uintptr(p)&uintptr(-n>>63)>>3+Offset))<<(^(uintptr(p)&7+uintptr(n)*(site>>SizeShift)-1)&56) != 0, p, n, site)
	return
}

func rangeIf(suspect bool, p Pointer, n int, site Site) (_ Done) {
	if suspect {
		free[0] = Range(p, n, site)
	}
	return
}

// room settles a short append that fits, the usual kind, without a call.
func room(data Pointer, length, capacity, n int, site Site) {
	free[0] = spareIf((uintptr(capacity-length-n)|(3*Granule-uintptr(n)*(site>>SizeShift)))>>63|
		uintptr(*(*uint32)(unsafe.Add(nil, (uintptr(data)+uintptr(length)*(site>>SizeShift))>>3+Offset))) != 0, data, length, capacity, n, site)
}

func stringByte(s string, i uintptr, site Site) { free[0] = stringByteIfIn(s, i, site) }

func stringByteIfIn(s string, i uintptr, site Site) (_ Done) {
	if i < uintptr(len(s)) {
		free[0] = Check1(unsafe.Add(Pointer(unsafe.StringData(s)), i), site)
	}
	return
}

func head(h header, site Site) {
	if h.len > 0 {
		free[0] = Check1(h.data, site)
	}
}

func number(s []byte, site Site) (_ Done) {
	if uintptr(len(s)) >= site>>SizeShift {
		free[0] = Check2(Pointer(unsafe.SliceData(s)), site)
	}
	return
}

func exactly(h header, n int, site Site) {
	if h.len == n {
		free[0] = span(h.data, n, site)
	}
}

func atMost(h header, n int, site Site) {
	if h.len <= n {
		free[0] = span(h.data, h.len, site)
	}
}

func elem(h header, i int, site Site) {
	if uint(i) < uint(h.len) {
		free[0] = Check(offset(h.data, i, site), site)
	}
}

//go:nosplit
//go:noinline
func intact(h header, site Site) bool {
	return quicklyClean(uintptr(h.data), uintptr(h.len)*(site>>SizeShift))
}

// Range checks n elements at p.
//
//go:nosplit
//go:noinline
func Range(p Pointer, n int, site Site) (_ Done) {
	if size := uintptr(n) * (site >> SizeShift); n > 0 && !cleanShort(uintptr(p), size) && !Clean(uintptr(p), size) {
		host.Tool.BadAccess(uintptr(p), size, site, uintptr(Pointer(&p)))
	}
	return
}

func spareIf(suspect bool, data Pointer, length, capacity, n int, site Site) (_ Done) {
	if suspect {
		free[0] = spareSlow(data, length, capacity, n, site)
	}
	return
}

//go:nosplit
//go:noinline
func spareSlow(data Pointer, length, capacity, n int, site Site) (_ Done) {
	size := site >> SizeShift
	addr, touched := uintptr(data)+uintptr(length)*size, uintptr(max(n, 0))*size
	if n > capacity-length {
		addr, touched, site = uintptr(data), uintptr(length)*size, site&^Write
	}
	if !cleanShort(addr, touched) && !Clean(addr, touched) {
		host.Tool.BadAccess(addr, touched, site, uintptr(Pointer(&data)))
	}
	return
}

//go:nosplit
func runeAt(h header, i int, site Site) Done {
	p := unsafe.Add(h.data, i)
	width := 1
	for lead := *(*byte)(p); lead&0xc0 == 0xc0 && width < 4; lead <<= 1 {
		width++
	}
	return Range(p, min(width, h.len-i), site)
}

// Spanning is Counted for a constant n.
func Spanning[P any](p P, n int, site Site) P {
	whole(header{*(*Pointer)(Pointer(&p)), n}, site)
	return p
}
