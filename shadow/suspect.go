package shadow

import "unsafe"

// These are the conditions of checks that share a slow path. They count granules as Field1 does.

// Suspect1 reports whether one granule needs a closer look.
func Suspect1(p Pointer, offset uintptr) bool {
	return *(*uint8)(unsafe.Add(nil, uintptr(p)>>3+offset>>3+Offset)) != 0
}

// Suspect2 is Suspect1 for two granules.
func Suspect2(p Pointer, offset uintptr) bool {
	return *(*uint16)(unsafe.Add(nil, uintptr(p)>>3+offset>>3+Offset)) != 0
}

// Suspect is Suspect1 for eight granules, less one for each 8 spare bits.
func Suspect(p Pointer, offset, spare uintptr) bool {
	return *(*uint64)(unsafe.Add(nil, uintptr(p)>>3+offset>>3+Offset))<<spare != 0
}

// Misaligned reports whether p cannot hold a pointer.
func Misaligned(p Pointer) bool { return uintptr(p)%Granule != 0 }

// All turns checks into an operand of &&.
func All(...Done) bool { return true }
