// This program has a use-after-free that usually goes unnoticed.
package main

// #include <stdlib.h>
import "C"

import (
	"fmt"
	"unsafe"
)

// greeting returns a view of a C string that it has just freed.
func greeting() []byte {
	text := C.CString("hello")
	defer C.free(unsafe.Pointer(text))
	return unsafe.Slice((*byte)(unsafe.Pointer(text)), 5)
}

func main() {
	view := greeting()
	fmt.Println("the first byte is", view[0])
}
