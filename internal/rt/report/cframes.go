package report

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/linetable"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/text"
)

type lineTable struct {
	rows    []linetable.Row
	frames  []linetable.Frame
	strings string
}

var lineTables map[string]*lineTable

// cFrames visits the frames at an address in C code, innermost first.
func cFrames(pc uintptr, visit func(frame)) {
	at := locateC(pc)
	if at.module == 0 {
		return // not code at all: a frame pointer led astray
	}
	path, offset := sys.CString(at.module), pc-at.bias
	if lineTables[path] == nil {
		if lineTables == nil {
			lineTables = map[string]*lineTable{}
		}
		lineTables[path] = loadLineTable(path)
	}
	if lineTables[path].visit(offset, visit) {
		return
	}
	for name, ok := path, true; ok; _, name, ok = text.Cut(name, "/") {
		path = name
	}
	function := sys.CString(at.symbol)
	if function == "" {
		function = "?"
	}
	visit(frame{function: function, module: path + "+" + text.Hex(offset)})
}

func loadLineTable(path string) *lineTable {
	t := new(lineTable)
	file, ok := sys.Open(path)
	if !ok {
		return t
	}
	defer file.Close()
	end := file.Size()
	footer := readBefore[linetable.Footer](file, &end, 1)[0]
	if footer.Magic != linetable.Magic {
		return t
	}
	t.strings = string(readBefore[byte](file, &end, footer.Strings))
	t.frames = readBefore[linetable.Frame](file, &end, footer.Frames)
	t.rows = readBefore[linetable.Row](file, &end, footer.Rows)
	return t
}

// readBefore reads the n values that end at *end, and moves *end to their start.
func readBefore[T any](file sys.File, end *uintptr, n uint64) []T {
	values := make([]T, n)
	size := uintptr(n) * unsafe.Sizeof(values[0])
	*end -= size
	file.ReadAt(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size), *end)
	return values
}

func (t *lineTable) text(offset uint32) string {
	s, _, _ := text.Cut(t.strings[offset:], "\x00")
	return s
}

func (t *lineTable) visit(address uintptr, visit func(frame)) bool {
	lo, hi := -1, len(t.rows)
	for hi-lo > 1 {
		if middle := (lo + hi) / 2; uintptr(t.rows[middle].Address) <= address {
			lo = middle
		} else {
			hi = middle
		}
	}
	if lo < 0 || t.rows[lo].Frame == 0 {
		return false
	}
	row := t.rows[lo]
	for index, file, line := row.Frame, row.File, row.Line; index != 0; {
		f := t.frames[index]
		visit(frame{function: t.text(f.Name), file: t.text(file), line: int(line), module: "no line information"})
		index, file, line = f.Parent, f.CallFile, f.CallLine
	}
	return true
}
