package shadow

import "github.com/goasan/goasan/internal/rt/sys"

// State is a shadow byte: 0 if the whole granule is valid, 1 to 7 if that many
// leading bytes are, or one of the constants below.
type State byte

// States that AddressSanitizer defines; instrumented C writes some of them itself.
const (
	AllocaLeft     State = 0xca
	AllocaRight    State = 0xcb
	CStackLeft     State = 0xf1
	CStackMiddle   State = 0xf2
	CStackRight    State = 0xf3
	CStackReturned State = 0xf5
	UserPoisoned   State = 0xf7
	CStackOutScope State = 0xf8
	GlobalRedzone  State = 0xf9
	HeapRedzone    State = 0xfa
	Container      State = 0xfc
	HeapFreed      State = 0xfd
)

// States of memory that only goasan guards.
const (
	GoHeapRedzone   State = 0xe1
	GoHeapCollected State = 0xe2
	GoStackRedzone  State = 0xe3
	GoStackReturned State = 0xe5
	GoStackFreed    State = 0xe6
	MappingTail     State = 0xea
	PoolFreed       State = 0xed
)

// Watched granules can be read but take the slow path. The count of valid
// bytes, 1 to 8, is added to these.
const (
	StringBytes State = 0x40 // a string that unsafe code has a view of
	LentCopy    State = 0x50 // a copy that stands in for a zero-copy string
)

// StateAt returns the state of the granule that holds addr.
//
//go:nosplit
func StateAt(addr uintptr) State { return State(*sys.Byte(Of(addr))) }

// Valid returns how many leading bytes of a granule in state s are addressable.
//
//go:nosplit
func (s State) Valid() uintptr {
	switch {
	case s == 0:
		return Granule
	case s >= 0x80:
		return 0
	}
	return uintptr(s & 0xf)
}

// Watch returns StringBytes or LentCopy for a watched granule, and otherwise 0.
//
//go:nosplit
func (s State) Watch() State {
	if s >= 0x80 {
		return 0
	}
	return s &^ 0xf
}

// Reason returns why the byte at addr is not addressable. The invalid end of
// a partial granule belongs to whatever follows it.
//
//go:nosplit
func Reason(addr uintptr) State {
	if s := StateAt(addr); s >= 0x80 {
		return s
	}
	return StateAt(addr + Granule)
}
