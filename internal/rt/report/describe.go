package report

import (
	"github.com/goasan/goasan/heap"
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/mapping"
	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/internal/rt/text"
	"github.com/goasan/goasan/shadow"
)

// describe says what lies at addr, and derives the kind of error from reason.
func (f *Finding) describe(addr uintptr, reason shadow.State) {
	f.Kind = kindOf(reason)
	switch reason {
	case shadow.GoStackRedzone:
		f.describeLocal(addr)
	case shadow.GoStackReturned:
		if v, ok := memory.ReturnedLocal(addr); ok {
			f.locate(addr, v.Start, v.Size, "local "+v.Label)
		}
		f.Hint = "The function that owns this variable has returned. Its address was hidden from escape analysis, so it stayed in the frame."
	case shadow.GoStackFreed:
		f.describeOldStack(addr)
	case shadow.CStackLeft, shadow.CStackMiddle, shadow.CStackRight, shadow.CStackReturned, shadow.CStackOutScope:
		f.describeCFrame(addr)
	case shadow.AllocaLeft, shadow.AllocaRight:
		f.Where = text.Hex(addr) + " is located next to a C variable-length array or alloca block"
	case shadow.PoolFreed, shadow.UserPoisoned:
		if !f.describePoolBlock(addr) {
			f.describeOwner(addr, addr)
		}
	default:
		f.describeOwner(addr, addr)
	}
	if reason == shadow.GoHeapCollected && f.Hint == "" && f.Where != "" {
		f.Kind = "heap-buffer-overflow" // in a dead neighbour's redzone
	}
	if reason == shadow.StringBytes {
		f.Hint = stringHint
	}
}

const stringHint = "The bytes of a string must never change. Convert it with []byte(s), which copies, before writing."

func kindOf(reason shadow.State) string {
	switch reason {
	case shadow.HeapRedzone, shadow.GoHeapRedzone, shadow.MappingTail:
		return "heap-buffer-overflow"
	case shadow.HeapFreed, shadow.PoolFreed:
		return "heap-use-after-free"
	case shadow.GoHeapCollected:
		return "use-after-gc"
	case shadow.GoStackRedzone, shadow.CStackLeft, shadow.CStackMiddle, shadow.CStackRight, shadow.AllocaLeft, shadow.AllocaRight:
		return "stack-buffer-overflow"
	case shadow.GoStackReturned, shadow.GoStackFreed, shadow.CStackReturned:
		return "stack-use-after-return"
	case shadow.CStackOutScope:
		return "stack-use-after-scope"
	case shadow.GlobalRedzone:
		return "global-buffer-overflow"
	case shadow.Container:
		return "container-overflow"
	case shadow.StringBytes:
		return "write-to-string"
	}
	// A partial granule with valid memory after it can only come from an annotation.
	if reason == shadow.UserPoisoned || reason < 0x80 {
		return "use-after-poison"
	}
	return "unknown-crash"
}

// describeOwner places addr in relation to the allocation at or near owner, and
// returns the kind of error that overflowing that allocation is.
func (f *Finding) describeOwner(addr, owner uintptr) (overflow string) {
	if b := heap.Nearest(owner); b != 0 {
		f.describeBlock(addr, b)
	} else if _, _, onStack := host.Go.Slot(owner); onStack && shadow.StateAt(owner) != shadow.GoHeapRedzone {
		f.Where = text.Hex(addr) + " is located on a goroutine's stack"
		return "stack-buffer-overflow"
	} else if o, ok := memory.NearestObject(owner); ok {
		f.describeObject(addr, o)
	} else if v, ok := globalNear(owner); ok {
		f.locate(addr, v.Start, v.Size, "global "+v.Label)
		return "global-buffer-overflow"
	} else if m, ok := mapping.Latest(owner); ok {
		f.locate(addr, m.Start, m.Size, "mapping")
		f.relate("mapped here", m.Stack.PCs())
	} else if shadow.InGoHeap(owner) && shadow.StateAt(owner) == shadow.GoHeapCollected {
		f.explainCollected(addr)
	} else if !shadow.InGoHeap(owner) && inProgramImage(owner) {
		f.Where = text.Hex(addr) + " is located in the program's static data"
		return "global-buffer-overflow"
	}
	return "heap-buffer-overflow"
}

func inProgramImage(addr uintptr) bool {
	start, _, _, end := host.Go.Sections()
	return start <= addr && addr < end
}

func (f *Finding) describeBlock(addr uintptr, b heap.Block) {
	allocated, freed := b.Stacks()
	f.locate(addr, b.Start(), b.Size(), "block")
	f.relate("freed here", freed.PCs())
	f.relate("allocated here", allocated.PCs())
	if ranInFinalizer(freed.PCs()) {
		f.explainEarlyFinalizer("freed the block")
	}
}

func (f *Finding) describeObject(addr uintptr, o memory.Object) {
	thing := "Go object"
	if name, size := host.Go.Type(o.TypeID); o.TypeID == host.Go.StringType() {
		thing = "Go string"
	} else if size != 0 && o.Size/size > 1 {
		thing += " of type [" + text.Decimal(o.Size/size) + "]" + name
	} else if size != 0 {
		thing += " of type " + name
	}
	f.locate(addr, o.Start, o.Size, thing)
	f.relate("allocated here", o.Callers())
	if !o.Live && addr-o.Start < o.Size {
		f.explainCollected(addr)
	}
}

func (f *Finding) describeLocal(addr uintptr) {
	if _, _, onStack := host.Go.Slot(addr); !onStack {
		f.Kind = "heap-buffer-overflow"
	}
	if v, ok := memory.PaddedLocal(addr); ok {
		f.locate(addr, v.Start, v.Size, "local "+v.Label)
	}
}

func (f *Finding) describePoolBlock(addr uintptr) bool {
	b, ok := memory.PoolBlockNear(addr)
	if !ok {
		return false
	}
	if addr-b.Start >= b.Size && f.Kind == "use-after-poison" {
		f.Kind = "heap-buffer-overflow"
	}
	f.locate(addr, b.Start, b.Size, "declared block")
	f.relate("freed here", b.Freed.PCs())
	f.relate("allocated here", b.Allocated.PCs())
	return true
}

// globalNear returns the Go or C global closest to addr, if one is within a redzone's reach.
func globalNear(addr uintptr) (nearest memory.Variable, ok bool) {
	best := uintptr(64)
	consider := func(v memory.Variable) {
		distance := max(v.Start, addr) - min(v.Start+v.Size-1, addr)
		if distance < best || distance <= v.Size/4 && addr > v.Start && !ok {
			nearest, best, ok = v, distance, true
		}
	}
	memory.EachGlobal(consider)
	eachCGlobal(consider)
	return nearest, ok
}
