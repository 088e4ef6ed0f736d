package memory

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/shadow"
)

// Global is a package-level variable whose symbol was enlarged to Padded bytes.
type Global struct {
	Start        unsafe.Pointer
	Size, Padded uintptr
	Label        string
}

var globals [][]Global

// RegisterGlobals poisons the padding of one package's variables.
func RegisterGlobals(table []Global) {
	if !host.Armed {
		return
	}
	globals = append(globals, table)
	for _, g := range table {
		shadow.Guard(uintptr(g.Start), g.Size, uintptr(g.Start)+g.Padded, shadow.GlobalRedzone)
	}
}

// EachGlobal visits the registered variables.
func EachGlobal(visit func(Variable)) {
	for _, table := range globals {
		for _, g := range table {
			visit(Variable{uintptr(g.Start), g.Size, g.Label})
		}
	}
}

// IsReadOnly reports whether addr is in the program's constant data, where string literals live.
func IsReadOnly(addr uintptr) bool {
	_, lo, hi, _ := host.Go.Sections()
	return lo <= addr && addr < hi
}

// constantString views a label whose address came from memory that the program could have overwritten.
func constantString(addr, size uintptr) string {
	if !IsReadOnly(addr) || !IsReadOnly(addr+size) {
		return "a local variable"
	}
	return sys.String(addr, size)
}
