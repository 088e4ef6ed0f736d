//go:build goasan_hooks

package runtime

import "unsafe"

// This replaces the runtime's own file of stubs. With asanenabled set, the
// runtime keeps its heap at a fixed address and copes with padded objects.

const (
	asanenabled = true
	// The two types that make room for a redzone by this constant get none.
	asanenabledBit = 0
)

//go:linkname goasanHooks goasan_tool
var goasanHooks goasanTool

//go:linkname goasanArmed goasan_armed
var goasanArmed bool

// goasanDoor holds the function through which C enters goasan.
//
//go:linkname goasanDoor goasan_door
//go:cgo_export_static goasan_door
var goasanDoor uintptr

//go:nosplit
func asanunpoison(addr unsafe.Pointer, size uintptr) {
	if goasanArmed {
		goasanHooks.StackMade(uintptr(addr), size)
	}
}

// The first call comes before the heap is placed.
//
//go:nosplit
func lsanregisterrootregion(unsafe.Pointer, uintptr) {
	if goasanHooks.MapShadow != nil {
		goasanHooks.MapShadow()
	}
}

func asanread(unsafe.Pointer, uintptr)                 {}
func asanwrite(unsafe.Pointer, uintptr)                {}
func asanpoison(unsafe.Pointer, uintptr)               {}
func asanregisterglobals(unsafe.Pointer, uintptr)      {}
func lsanunregisterrootregion(unsafe.Pointer, uintptr) {}
func lsandoleakcheck()                                 {}
