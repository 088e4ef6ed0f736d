// Package site defines the constants through which the rewriter describes an
// access to the runtime.
package site

// A site packs, from the low bits up: the width and column of the expression,
// two flags, and the size of the access or of one element.
const (
	WidthBits  = 10
	ColumnBits = 12
	Write      = 1 << (WidthBits + ColumnBits)
	// Aligned demands that the address suit a type that holds pointers.
	Aligned   = Write << 1
	SizeShift = 24
)

// At packs where an expression starts on its line, counted from 1, and its width in bytes.
func At(column, width int) uintptr {
	if column >= 1<<ColumnBits {
		return 0
	}
	return uintptr(column<<WidthBits | min(width, 1<<WidthBits-1))
}

// Columns undoes At. The column is 0 if unknown.
func Columns(site uintptr) (column, width int) {
	return int(site >> WidthBits & (1<<ColumnBits - 1)), int(site & (1<<WidthBits - 1))
}

// The first byte of a label tells what kind of bounds it names.
const (
	VariableMark = "v" // a whole variable
	FieldMark    = "f" // an array field
	TrailingMark = "t" // an array that ends a struct; the struct's size and a space follow
)
