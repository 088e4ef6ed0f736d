package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
)

// memory is what is known to be valid at a point in a function. Values of it
// are saved around branches, so its slices are never changed in place.
type memory struct {
	// checked lists recent accesses, which need no second check while nothing can have been freed.
	checked []*checkedAccess
	// intact lists the slices and pointers that were found wholly valid before the enclosing loops.
	intact []*types.Var
}

type checkedAccess struct {
	key   string
	names []string // the variables in its address
	loads bool     // whether its address depends on memory
}

const rememberedAccesses = 32

func (m *memory) has(key string) bool {
	return slices.ContainsFunc(m.checked, func(c *checkedAccess) bool { return c.key == key })
}

func (m *memory) add(key string, address ast.Expr, loads bool) {
	c := &checkedAccess{key: key, loads: loads}
	for n := range ast.Preorder(address) {
		if name, ok := n.(*ast.Ident); ok {
			c.names = append(c.names, name.Name)
		}
	}
	m.checked = append(slices.Clip(m.checked[max(len(m.checked)-rememberedAccesses, 0):]), c)
}

func (m *memory) forget(stale func(*checkedAccess) bool) {
	if slices.ContainsFunc(m.checked, stale) {
		m.checked = slices.DeleteFunc(slices.Clone(m.checked), stale)
	}
}

// assigned forgets the accesses that mention a variable.
func (m *memory) assigned(name string) {
	m.forget(func(c *checkedAccess) bool { return slices.Contains(c.names, name) })
}

// stored forgets the accesses whose address a store to memory may have changed.
func (m *memory) stored() { m.forget(func(c *checkedAccess) bool { return c.loads }) }

// meet keeps what also holds in other.
func (m *memory) meet(other memory) {
	m.forget(func(c *checkedAccess) bool { return !slices.Contains(other.checked, c) })
	if len(other.intact) < len(m.intact) {
		m.intact = other.intact
	}
}
