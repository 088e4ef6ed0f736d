// Package sys is the runtime's floor: raw memory, atomics and system calls.
//
// Like all of goasan's runtime it imports nothing from the standard library,
// so one compiled copy links into any build. Functions marked nosplit may run
// on a C thread that has no goroutine.
package sys

import "unsafe"

// At views addr as a *T.
//
//go:nosplit
func At[T any](addr uintptr) *T { return (*T)(unsafe.Add(nil, addr)) }

// Word views addr as a machine word.
//
//go:nosplit
func Word(addr uintptr) *uintptr { return (*uintptr)(unsafe.Add(nil, addr)) }

// Byte views addr as a byte.
//
//go:nosplit
func Byte(addr uintptr) *byte { return (*byte)(unsafe.Add(nil, addr)) }

// Bytes views n bytes at addr as a slice. It cannot panic, which would take
// more stack than nosplit callers have.
//
//go:nosplit
func Bytes(addr, n uintptr) []byte {
	header := struct {
		data     unsafe.Pointer
		len, cap uintptr
	}{unsafe.Add(nil, addr), n, n}
	return *(*[]byte)(unsafe.Pointer(&header))
}

// String views n bytes at addr as a string.
//
//go:nosplit
func String(addr, n uintptr) string {
	b := Bytes(addr, n)
	return *(*string)(unsafe.Pointer(&b))
}

// CString views the NUL-terminated bytes at addr as a string.
func CString(addr uintptr) string {
	n := uintptr(0)
	for addr != 0 && *Byte(addr + n) != 0 {
		n++
	}
	return String(addr, n)
}

// Fill sets n bytes at addr to value.
//
//go:nosplit
func Fill(addr, n uintptr, value byte) {
	word := uintptr(value) * 0x0101010101010101
	switch {
	case n > 32:
		// Copying what was just written would wait for the stores, so only long fills do.
		end := addr + min(n, 1024)
		for at := addr; at+32 < end; at += 32 {
			*Word(at), *Word(at + 8), *Word(at + 16), *Word(at + 24) = word, word, word, word
		}
		*Word(end - 32), *Word(end - 24), *Word(end - 16), *Word(end - 8) = word, word, word, word
		for done := end - addr; done < n; {
			done += uintptr(copy(Bytes(addr+done, n-done), Bytes(addr, min(done, 8192))))
		}
	case n >= 8:
		second := min(8, n-8)
		*Word(addr), *Word(addr + second), *Word(addr + n - 8 - second), *Word(addr + n - 8) = word, word, word, word
	case n >= 4:
		*(*uint32)(unsafe.Add(nil, addr)) = uint32(word)
		*(*uint32)(unsafe.Add(nil, addr+n-4)) = uint32(word)
	case n > 0:
		*Byte(addr), *Byte(addr + n/2), *Byte(addr + n - 1) = value, value, value
	}
}

// AlignUp rounds n up to a multiple of align, a power of two.
//
//go:nosplit
func AlignUp(n, align uintptr) uintptr { return (n + align - 1) &^ (align - 1) }

// Frame returns the caller's frame pointer and its goroutine, 0 on a C thread.
func Frame() (fp, goroutine uintptr)

// Prefetch starts loading the cache lines at two addresses.
func Prefetch(first, second uintptr)
