// Package linetable defines the table that maps C code to source lines. The
// link step builds it from DWARF and appends it to the binary, so that a report
// needs no DWARF reader and no outside symbolizer.
//
// The layout, in native byte order: Rows sorted by address, Frames,
// NUL-terminated strings, and a Footer at the very end of the file.
package linetable

// Magic ends a binary that has a table.
const Magic = 0x31_6e_6c_6e_73_61_6f_67

// Row says that code from Address up to the next row belongs to a line.
type Row struct {
	Address uint32 // as linked
	File    uint32 // offset of a string
	Line    uint32 // 0 in a gap
	Frame   uint32 // index of the innermost function
}

// Frame is a function, or a call that was inlined into Parent. Index 0 is none.
type Frame struct {
	Name               uint32 // offset of a string
	Parent             uint32
	CallFile, CallLine uint32 // where in Parent
}

// Footer gives the sizes of the parts, in entries and in bytes of strings.
type Footer struct{ Rows, Frames, Strings, Magic uint64 }
