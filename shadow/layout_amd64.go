package shadow

const (
	// Offset is the address of the shadow of address 0, as C compilers expect it.
	Offset = 0x7fff8000
	// AddressLimit bounds the addresses that have a shadow.
	AddressLimit = 1 << 47

	goHeapStart = 0xc0 << 32
)
