package main

// #include <stdio.h>
// #include <stdlib.h>
// #include <unistd.h>
import "C"

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unsafe"

	"corpus/harness"
)

// withView lends 16 bytes of C memory, and a function that frees them if there is to be a bug.
func withView(name string, use func(view []byte, release func())) {
	harness.Register(name, func(bug bool) {
		p := C.calloc(16, 1)
		use(unsafe.Slice((*byte)(p), 16), func() { freeAndCount(p, bug) })
		freeAndCount(p, !bug)
	})
}

// withRoom lends size bytes of C memory, or one too few, as a slice of a larger length.
func withRoom(name string, size int, use func(room []byte)) {
	harness.Register(name, func(bug bool) {
		p := C.malloc(C.size_t(size - int(flag(bug))))
		defer C.free(p)
		use(unsafe.Slice((*byte)(p), 64))
	})
}

type record struct{ Name string }

func recordOver(view []byte) record { return record{unsafe.String(&view[0], len(view))} }

func init() {
	withView("library_held_reader", func(view []byte, release func()) {
		r := bytes.NewReader(view)
		release()
		io.ReadAll(r) // FAULT library_held_reader heap-use-after-free
	})
	withView("library_printed_field", func(view []byte, release func()) {
		r := recordOver(view)
		release()
		fmt.Fprint(io.Discard, r) // FAULT library_printed_field heap-use-after-free
	})
	withView("library_deep_equal", func(view []byte, release func()) {
		r := recordOver(view)
		release()
		reflect.DeepEqual(r, record{"0123456789abcdef"}) // FAULT library_deep_equal heap-use-after-free
	})
	withView("library_joined", func(view []byte, release func()) {
		parts := []string{"a", recordOver(view).Name}
		release()
		harness.Expect(len(strings.Join(parts, "")) == 17, "length") // FAULT library_joined heap-use-after-free
	})
	withRoom("library_encoded", 8, func(room []byte) {
		base64.StdEncoding.Encode(room, []byte("abcd")) // FAULT library_encoded heap-buffer-overflow
	})
	withRoom("library_varint", 3, func(room []byte) {
		binary.PutUvarint(room, 1<<20) // FAULT library_varint heap-buffer-overflow
	})
	withRoom("libc_pipe", 8, func(room []byte) {
		C.pipe((*C.int)(unsafe.Pointer(&room[0]))) // FAULT libc_pipe heap-buffer-overflow
	})
	harness.Register("libc_closed_stream", func(bug bool) {
		f := C.tmpfile()
		if !bug {
			C.fputc('x', f)
		}
		if C.fclose(f); bug {
			C.fputc('x', f) // FAULT libc_closed_stream heap-use-after-free
		}
	})
}
