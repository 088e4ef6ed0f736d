package report

import (
	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/mapping"
	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/shadow"
)

// Extent is the memory that a pointer was derived from, as known from source.
type Extent struct {
	Start, Size uintptr
	Label       string // "" when only the allocation that holds Start is known
	Whole       bool   // a variable, not a part of one
}

// Outside reports an access that leaves its extent. The caller is exclusive.
func (a *Access) Outside(e Extent) {
	f := a.finding()
	a.Bad = a.Addr
	if end := e.Start + e.Size; e.Label != "" && a.Addr >= e.Start {
		a.Bad = max(a.Addr, end)
	}
	f.Kind = f.describeOwner(a.Bad, e.Start)
	if e.Label == "" {
		f.Hint = "The pointer was derived from this object, and the offset leads into another one."
	} else {
		if !e.Whole && staysInObject(a, e) {
			f.Kind = "intra-object-overflow"
		}
		if e.Whole || f.Kind != "heap-buffer-overflow" || f.Where == "" {
			f.locate(a.Bad, e.Start, e.Size, e.Label)
		}
	}
	if !shadow.Addressable(a.Addr, a.Size) {
		reportedByBounds = a.Addr
	}
	f.Emit()
}

// reportedByBounds keeps the shadow check that follows from counting the same access again.
var reportedByBounds uintptr

func staysInObject(a *Access, e Extent) bool {
	if b := heap.Find(e.Start); b != 0 {
		return a.Bad-b.Start() < b.Size()
	}
	if o, ok := memory.ObjectAt(e.Start); ok {
		return a.Bad-o.Start < o.Size && shadow.Addressable(a.Bad, 1)
	}
	if m, ok := mapping.Latest(e.Start); ok {
		return a.Bad-m.Start < m.Size
	}
	// The ends of unpadded locals and globals are unknown. A field is always part
	// of something larger; a slice usually spans all of its array.
	if _, _, onStack := host.Go.Slot(e.Start); !onStack {
		if v, ok := globalNear(e.Start); ok && e.Start-v.Start < v.Size {
			return a.Bad-v.Start < v.Size
		}
	}
	return e.Label != CapacityLabel && shadow.Addressable(a.Bad, 1)
}

// CapacityLabel names the extent of a slice.
const CapacityLabel = "capacity of the slice"
