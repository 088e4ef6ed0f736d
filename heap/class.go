// Package heap is the allocator behind C's malloc family and cgo's: size
// classes, a redzone before each block, and a quarantine for freed blocks.
//
// It is nosplit Go over plain addresses, so the same code serves goroutines,
// with no cgo transition, and C threads that the Go runtime has never seen.
package heap

// Each size class owns one region, so an address gives its class and slot by arithmetic.
const (
	// Base and End bound the arena.
	Base = 0x6000 << 32
	End  = Base + classCount<<regionShift

	regionShift = 36
	regionSize  = 1 << regionShift

	// Classes go up in steps of 16 bytes to 256, then in four steps per doubling.
	linearClasses = 16
	classCount    = 128

	// MaxSize is the largest block, and MaxAlign the strictest alignment.
	MaxSize  = 48 << 30
	MaxAlign = 1 << 27

	minAlign = 16
)

// Contains reports whether addr lies in the arena.
//
//go:nosplit
func Contains(addr uintptr) bool { return addr-Base < End-Base }

//go:nosplit
func classAt(addr uintptr) uintptr { return (addr - Base) >> regionShift % classCount }

//go:nosplit
func regionOf(class uintptr) uintptr { return Base + class<<regionShift }

//go:nosplit
func slotSize(class uintptr) uintptr {
	if class < linearClasses {
		return (class + 1) * minAlign
	}
	step := class - linearClasses
	return (5 + step%4) << (6 + step/4)
}

// classFor returns the smallest class whose slots hold size bytes.
//
//go:nosplit
func classFor(size uintptr) uintptr {
	if size <= linearClasses*minAlign {
		return (size - 1) / minAlign
	}
	class, quarters := uintptr(linearClasses), (size-1)>>6
	for ; quarters >= 8; quarters >>= 1 {
		class += 4
	}
	return class + quarters - 4
}

// redzoneFor grows with the block, up to 2 KiB, so that it stays a small share.
//
//go:nosplit
func redzoneFor(size, least uintptr) uintptr {
	redzone := least
	for redzone < 2048 && size > redzone*16 {
		redzone *= 2
	}
	return redzone
}
