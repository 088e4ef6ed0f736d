package report

import (
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/text"
	"github.com/goasan/goasan/shadow"
	"unsafe"
)

// CServices is what the C bridge offers; all 0 in a program without C.
// It mirrors struct goasan_services.
type CServices struct {
	Locate  uintptr // a function that takes a *cLocation
	Globals uintptr // the address of the head of a list of cGlobals
}

// C is set by the bridge at start-up.
var C CServices

// cLocation mirrors struct goasan_location.
type cLocation struct {
	pc, module, bias, symbol uintptr
}

// cGlobals mirrors struct goasan_globals: the variables of one C file.
type cGlobals struct{ next, first, count uintptr }

// cGlobal is the record that C compilers emit for each variable.
type cGlobal struct {
	start, size, _, name, module, _, location, _ uintptr
}

type cSourceLocation struct {
	file uintptr
	line int32
}

// The reporter is exclusive, and C must not be given an address on a stack.
var location cLocation

func locateC(pc uintptr) cLocation {
	location = cLocation{pc: pc}
	if C.Locate != 0 {
		host.Go.CallC(C.Locate, uintptr(unsafe.Pointer(&location)))
	}
	return location
}

func eachCGlobal(visit func(memory.Variable)) {
	if C.Globals == 0 {
		return
	}
	for node := *sys.Word(C.Globals); node != 0; node = sys.At[cGlobals](node).next {
		list := sys.At[cGlobals](node)
		for _, g := range unsafe.Slice(sys.At[cGlobal](list.first), list.count) {
			declared := sys.CString(g.module)
			if g.location != 0 {
				at := sys.At[cSourceLocation](g.location)
				declared = sys.CString(at.file) + ":" + text.Decimal(uintptr(at.line))
			}
			visit(memory.Variable{Start: g.start, Size: g.size, Label: "'" + sys.CString(g.name) + "' (" + declared + ")"})
		}
	}
}

// describeCFrame reads the table that instrumented C puts at the base of a
// frame: a count, then "offset size length name:line" for each variable.
func (f *Finding) describeCFrame(addr uintptr) {
	f.Where = text.Hex(addr) + " is located in a C stack frame"
	base := cFrameBase(addr)
	if base == 0 {
		return
	}
	_, table, _ := text.Cut(sys.CString(*sys.Word(base + 8)), " ")
	for best := ^uintptr(0); table != ""; {
		var fields [3]uintptr
		for i := range fields {
			var field string
			field, table, _ = text.Cut(text.Trim(table), " ")
			fields[i], _ = text.Parse(field, 10)
		}
		start, size, length := base+fields[0], fields[1], min(fields[2], uintptr(len(table)))
		name, line, hasLine := text.Cut(table[:length], ":")
		table = table[length:]
		if distance := max(start, addr) - min(start+size-1, addr); distance < best {
			best = distance
			label := "C local '" + name + "'"
			if hasLine {
				label += " (line " + line + ")"
			}
			f.locate(addr, start, size, label)
		}
	}
	f.relate("in the frame of", []uintptr{*sys.Word(base + 16) + 1})
}

func cFrameBase(addr uintptr) uintptr {
	const liveMagic, returnedMagic, largestFrame = 0x41b58ab3, 0x45e0360e, 1 << 20
	for base := addr &^ 7; addr-base < largestFrame; base -= 8 {
		state := shadow.StateAt(base)
		if state != shadow.CStackLeft && state != shadow.CStackReturned {
			continue
		}
		if magic := *sys.Word(base); magic == liveMagic || magic == returnedMagic {
			return base
		}
	}
	return 0
}
