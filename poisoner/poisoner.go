// Package poisoner tells goasan about memory that a program manages itself: its
// own arenas, pools and containers.
//
// In an ordinary build every call compiles to nothing, on any platform. In a
// build by goasan the memory that is passed in escapes to the heap, since poison
// left on a stack would outlive its variable.
//
// Poison has a grain of 8 bytes, in which only a tail can be poisoned. Regions
// that start and end on multiples of 8 are exact; for others, fewer bytes are
// poisoned, or more are unpoisoned, than asked.
package poisoner

import "unsafe"

// Enabled reports whether the program was built by goasan.
const Enabled = enabled

// Poison makes each access to the size bytes at p a use-after-poison error.
func Poison(p unsafe.Pointer, size uintptr) { poison(p, size) }

// Unpoison makes the size bytes at p addressable again.
func Unpoison(p unsafe.Pointer, size uintptr) { unpoison(p, size) }

// IsPoisoned reports whether any of the size bytes at p may not be accessed.
func IsPoisoned(p unsafe.Pointer, size uintptr) bool { return Addressable(p, size) < size }

// Addressable returns how many of the size bytes at p come before the first poisoned one.
func Addressable(p unsafe.Pointer, size uintptr) uintptr { return addressable(p, size) }

// AnnotateContainer says that the used part of the capacity bytes at p has gone
// from oldUsed bytes to used. An access to the rest is a container-overflow error.
// New storage counts as fully used, and should be given back that way.
func AnnotateContainer(p unsafe.Pointer, capacity, oldUsed, used uintptr) {
	annotateContainer(p, capacity, oldUsed, used)
}

// Allocated declares that a pool has handed out the size bytes at p. They become
// addressable, and reports about them show the calling stack.
func Allocated(p unsafe.Pointer, size uintptr) { allocated(p, size) }

// Freed declares that the block of size bytes at p has gone back to its pool. An
// access to it is then a heap-use-after-free error, and a second Freed a double-free.
func Freed(p unsafe.Pointer, size uintptr) { freed(p, size) }
