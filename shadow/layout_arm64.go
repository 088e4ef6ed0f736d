package shadow

const (
	// Offset is the address of the shadow of address 0, as C compilers expect it.
	Offset = 1 << 36
	// AddressLimit bounds the addresses that have a shadow.
	AddressLimit = 1 << 48

	goHeapStart = 0x40 << 32
)
