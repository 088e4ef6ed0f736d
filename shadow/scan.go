package shadow

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/sys"
)

// Ranges longer than this are first tried as part of one live object.
const shortRange = 1024

// Clean reports whether [addr, addr+size) is addressable and not watched.
//
//go:nosplit
func Clean(addr, size uintptr) bool {
	return size == 0 || cleanShort(addr, size) || cleanLong(addr, size)
}

// cleanShort is Clean for 1 to 56 bytes, in one load; it is false for any other size.
//
//go:nosplit
func cleanShort(addr, size uintptr) bool {
	last := addr%Granule + size - 1
	states := *(*uintptr)(unsafe.Add(nil, addr/Granule+Offset))
	// With the last state at the bottom, only it may be set, to a count that covers the last byte.
	// Whether it is set is hard to predict, so a mask of the good values decides.
	rest := states << ((63 - (last | 7)) & 63)
	rest = rest<<8 | rest>>56
	return size-1 < 7*Granule && rest < Granule && (uintptr(0xfe)<<(last%Granule)|1)>>rest&1 != 0
}

//go:nosplit
func admits(s State, last uintptr) bool { return s == 0 || s < Granule && last%Granule < uintptr(s) }

//go:nosplit
func cleanLong(addr, size uintptr) bool {
	last := addr + size - 1
	if last < addr || last >= AddressLimit || !admits(StateAt(last), last) {
		return false
	}
	return size > shortRange && inOneObject(addr, size) || firstNonZero(Of(addr), Of(last)) == Of(last)
}

// inOneObject assumes that the last byte is known to be valid.
//
//go:nosplit
func inOneObject(addr, size uintptr) bool {
	return !Annotated && StateAt(addr) == 0 && host.Tool.InOneObject != nil && host.Tool.InOneObject(addr, size)
}

// quicklyClean is Clean in constant time; it may answer false for clean memory.
//
//go:nosplit
func quicklyClean(addr, size uintptr) bool {
	if size <= 4*shortRange {
		return Clean(addr, size)
	}
	last := addr + size - 1
	return last > addr && last < AddressLimit && admits(StateAt(last), last) && inOneObject(addr, size)
}

//go:nosplit
func firstNonZero(at, end uintptr) uintptr {
	for at+32 <= end && *sys.Word(at)|*sys.Word(at + 8)|*sys.Word(at + 16)|*sys.Word(at + 24) == 0 {
		at += 32
	}
	for at+8 <= end && *sys.Word(at) == 0 {
		at += 8
	}
	for at < end && *sys.Byte(at) == 0 {
		at++
	}
	return at
}

// Prefix returns how many of the size bytes at addr come before the first one
// that is not addressable, or that is watched as stop, if stop is not 0.
//
//go:nosplit
func Prefix(addr, size uintptr, stop State) uintptr {
	if addr >= AddressLimit {
		return size
	}
	end := addr + min(size, AddressLimit-addr)
	for at := addr; at < end; {
		s := StateAt(at)
		switch granule := at &^ (Granule - 1); {
		case s == 0:
			at = (firstNonZero(Of(at), Of(end+Granule-1)) - Offset) * Granule
		case stop != 0 && s.Watch() == stop:
			return at - addr
		case s.Valid() < Granule && granule+s.Valid() < end:
			return max(at, granule+s.Valid()) - addr
		default:
			at = granule + Granule
		}
	}
	return size
}

// Addressable reports whether every byte of the range may be read.
//
//go:nosplit
func Addressable(addr, size uintptr) bool { return Prefix(addr, size, 0) == size }

// ScanLength returns how many bytes a search for c reads from addr, counting
// the match or the first byte that is not addressable, and at most limit.
//
//go:nosplit
func ScanLength(addr, limit uintptr, c byte) uintptr {
	const ones = 0x0101010101010101
	for at := addr; at-addr < limit; at = at | (Granule - 1) + 1 {
		granule, skip := at&^(Granule-1), at%Granule
		stop := max(StateAt(at).Valid(), skip)
		if stop > skip {
			differences := *sys.Word(granule) ^ uintptr(c)*ones | (1<<(skip*8) - 1)
			// The lowest bit marks the first byte of zero, and the product gives its index.
			if matches := (differences - ones) &^ differences & (ones << 7); matches != 0 {
				stop = min(stop, matches&-matches>>7*0x0001020304050607>>56)
			}
		}
		if stop < Granule {
			return min(granule+stop+1-addr, limit)
		}
	}
	return limit
}
