//go:build goasan_hooks

package runtime

import (
	"internal/abi"
	"internal/runtime/gc"
	"internal/runtime/sys"
	"unsafe"
)

// goasanStringByte is the element type of memory allocated for a string.
type goasanStringByte byte

// Objects up to this size all get the same redzone.
const goasanSmallObject, goasanSmallRedzone = 256, 16

// goasanRedzone is for the larger objects. It keeps the page and sector alignment that a buffer has natively.
func goasanRedzone(size uintptr, typ *_type) uintptr {
	// The runtime relies on the alignment of these two.
	if typ == abi.TypeFor[mPadded]() || typ == abi.TypeFor[gcBgMarkWorkerNodePadded]() {
		return 0
	}
	redzone := min(size/16, 2048) &^ 7
	if size > maxSmallSize || typ != nil && typ.Pointers() {
		return redzone
	}
	native := roundupsize(size, true)
	const localPadding = 32 // a buffer that was declared as a guarded local
	if (size-localPadding)%512 == 0 {
		native = size - localPadding
	}
	align := uintptr(4096)
	if native%align != 0 {
		align = 512
	}
	if native%align != 0 {
		return redzone
	}
	padded := roundupsize(size+16, true)
	for padded%align != 0 {
		padded = roundupsize(padded+1, true)
	}
	return padded - size
}

//go:noinline
func goasanAllocated(x unsafe.Pointer, size, redzone, elemsize uintptr, typ *_type) {
	end := uintptr(x) + elemsize
	if redzone == 0 {
		end = 0
	} else if padded := size + redzone; !heapBitsInSpan(padded) && typ != nil && typ.Pointers() && padded <= maxSmallSize-gc.MallocHeaderSize {
		end -= gc.MallocHeaderSize
	}
	// Record the two innermost callers outside the runtime, whose assembly ends its text.
	callers, hi := uintptr(0), getg().stack.hi
	text, first := firstmoduledata.text, abi.FuncPCABI0(goexit)+16
	for fp, length := goasanFrameAt(sys.GetCallerSP()), firstmoduledata.etext-first; ; {
		if pc := *(*uintptr)(unsafe.Add(nil, fp+8)); pc-first < length {
			if callers != 0 {
				callers |= (pc - text) << 32
				break
			}
			callers = pc - text
		}
		next := *(*uintptr)(unsafe.Add(nil, fp))
		if next <= fp || next >= hi {
			break
		}
		fp = next
	}
	goasanHooks.Allocated(uintptr(x), size, end, callers, goasanTypeID(typ))
}

func goasanTypeID(typ *_type) uint32 {
	if offset := uintptr(unsafe.Pointer(typ)) - firstmoduledata.types; offset < firstmoduledata.etypes-firstmoduledata.types {
		return uint32(offset)
	}
	return 0
}

func goasanType(id uint32) (name string, size uintptr) {
	// The id comes from a redzone, which the program may have overwritten.
	if id == 0 || id%8 != 0 || uintptr(id)+unsafe.Sizeof(_type{}) > firstmoduledata.etypes-firstmoduledata.types {
		return "", 0
	}
	typ := (*_type)(unsafe.Add(nil, firstmoduledata.types+uintptr(id)))
	if typ.Str <= 0 || uintptr(typ.Str) >= firstmoduledata.etypes-firstmoduledata.types {
		return "", 0
	}
	for typ.Kind() == abi.Array {
		typ = typ.Elem()
	}
	return toRType(typ).string(), typ.Size_
}

func goasanSpanMade(s *mspan, kind spanAllocType) {
	if !goasanArmed {
		return
	}
	slotSize := s.elemsize
	if kind.manual() {
		slotSize = 0
	}
	goasanHooks.SpanMade(s.base(), s.npages*pageSize, slotSize)
}

// goasanSwept reports each run of slots that were allocated and are not marked.
func goasanSwept(s *mspan) {
	if !goasanArmed || s.isUserArenaChunk {
		return
	}
	for i := uintptr(0); i < uintptr(s.nelems); i += 64 {
		allocated := *(*uint64)(unsafe.Pointer(s.allocBits.bytep(i / 8)))
		if used := uintptr(s.freeindex); used > i {
			allocated |= 1<<(used-i) - 1
		}
		freed := allocated &^ *(*uint64)(unsafe.Pointer(s.gcmarkBits.bytep(i / 8)))
		for freed != 0 {
			first := uintptr(sys.TrailingZeros64(freed))
			count := uintptr(sys.TrailingZeros64(^(freed >> first)))
			goasanHooks.Swept(s.base()+(i+first)*s.elemsize, count*s.elemsize)
			freed &^= 1<<(first+count) - 1
		}
	}
}

// goasanSlot finds the slot around addr, also in a span that has just been freed.
//
//go:nosplit
func goasanSlot(addr uintptr) (start, end uintptr, onStack bool) {
	s := spanOf(addr)
	if s == nil || addr-s.base() >= s.npages*pageSize {
		return 0, 0, false
	}
	if s.state.get() == mSpanManual {
		return 0, 0, true
	}
	if addr >= s.base()+s.elemsize*uintptr(s.nelems) || s.isUserArenaChunk {
		return 0, 0, false
	}
	start = s.base() + s.divideByElemSize(addr-s.base())*s.elemsize
	end = start + s.elemsize
	if !s.spanclass.noscan() && !heapBitsInSpan(s.elemsize) && s.spanclass.sizeclass() != 0 {
		start += gc.MallocHeaderSize
	}
	return start, end, false
}

// goasanMallocgc is mallocgc, under a name that hides an initialization cycle from the compiler.
//
//go:linkname goasanMallocgc runtime.mallocgc
func goasanMallocgc(size uintptr, typ *_type, needzero bool) unsafe.Pointer
