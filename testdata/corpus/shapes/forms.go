package main

import (
	"bytes"
	"fmt"
	"io"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"corpus/harness"
)

type pair struct{ a, b int64 }

func (p pair) sum() int64 { return p.a + p.b }

type outer struct {
	pad int64
	*pair
}

type locked struct {
	n  int64
	mu sync.Mutex
	at atomic.Int32
}

func cast[T any](size int) *T { return (*T)(unsafe.Pointer(&stretched(size, size)[0])) }

func last[S ~[]E, E any](s S) E {
	return s[len(s)-1] // FAULT form_generic heap-buffer-overflow
}

func text(size, n int) string { return unsafe.String(&stretched(size, n)[0], n) }

// Each case reaches one byte too far through a different construct.
func init() {
	for name, run := range map[string]func(size int){
		"value_receiver": func(size int) {
			sink = int(cast[pair](size).sum()) // FAULT form_value_receiver heap-buffer-overflow
		},
		"method_value": func(size int) {
			kept = cast[pair](size).sum // FAULT form_method_value heap-buffer-overflow
		},
		"embedded_pointer": func(size int) {
			o := outer{pair: cast[pair](size)}
			sink = int(o.b) // FAULT form_embedded_pointer heap-buffer-overflow
		},
		"embedded_method": func(size int) {
			o := &outer{pair: cast[pair](size)}
			sink = int(o.sum()) // FAULT form_embedded_method heap-buffer-overflow
		},
		"mutex": func(size int) {
			l := cast[locked](size)
			l.mu.Lock() // FAULT form_mutex heap-buffer-overflow
		},
		"atomic_method": func(size int) {
			l := cast[locked](size + 4)
			l.at.Add(1) // FAULT form_atomic_method heap-buffer-overflow
		},
		"generic": func(size int) { sink = int(last(stretched(size, 16))) },
		"struct_compare": func(size int) {
			kept = *cast[pair](size) == pair{} // FAULT form_struct_compare heap-buffer-overflow
		},
		"array_conversion": func(size int) {
			kept = [16]byte(stretched(size, 16)) // FAULT form_array_conversion heap-buffer-overflow
		},
		"range_string": func(size int) {
			for range text(size, 16) { // FAULT form_range_string heap-buffer-overflow
				sink++
			}
		},
		"range_array_pointer": func(size int) {
			for _, v := range cast[[16]byte](size) { // FAULT form_range_array_pointer heap-buffer-overflow
				sink += int(v)
			}
		},
		"range_assigning": func(size int) {
			var v byte
			for _, v = range stretched(size, 16) { // FAULT form_range_assigning heap-buffer-overflow
			}
			sink = int(v)
		},
		"labeled_loop": func(size int) {
			s := stretched(size, 16)
		rows:
			for i := 0; i < 4; i++ {
				for j := 0; ; j++ {
					if j == 4 {
						continue rows
					}
					sink += int(s[i*4+j]) // FAULT form_labeled_loop heap-buffer-overflow
				}
			}
		},
		"switch_string": func(size int) {
			switch text(size, 16) { // FAULT form_switch_string heap-buffer-overflow
			case "sixteen bytes ..":
				sink++
			}
		},
		"string_order": func(size int) {
			kept = text(size, 16) < strings.Repeat("\x00", 20) // FAULT form_string_order heap-buffer-overflow
		},
		"string_append": func(size int) {
			s := text(size, 16)
			s += "!" // FAULT form_string_append heap-buffer-overflow
			kept = s
		},
		"append_spread": func(size int) {
			kept = append([]byte("x"), stretched(size, 16)...) // FAULT form_append_spread heap-buffer-overflow
		},
		"append_grows": func(size int) {
			kept = append(stretched(size, 16), 1) // FAULT form_append_grows heap-buffer-overflow
		},
		"copy_from_call": func(size int) {
			copy(make([]byte, sink+32), stretched(size, 16)) // FAULT form_copy_from_call heap-buffer-overflow
		},
		"map_store": func(size int) {
			map[string]int{}[text(size, 16)]++ // FAULT form_map_store heap-buffer-overflow
		},
		"select_target": func(size int) {
			s, ch := stretched(size, 16), make(chan byte, 1)
			ch <- 1
			select {
			case s[15] = <-ch: // FAULT form_select_target heap-buffer-overflow
			}
		},
		"swap": func(size int) {
			s := stretched(size, 16)
			defer func() {}()
			s[0], s[15] = 1, 2 // FAULT form_swap heap-buffer-overflow
		},
		"condition_with_call": func(size int) {
			s := stretched(size, 16)
			kept = sink >= 0 && s[15] == byte(len(fmt.Sprint())) // FAULT form_condition_with_call heap-buffer-overflow
		},
		"printed": func(size int) {
			fmt.Fprintf(io.Discard, "%s", stretched(size, 16)) // FAULT form_printed heap-buffer-overflow
		},
		"searched": func(size int) {
			sink = bytes.IndexByte(stretched(size, 16), 1) // FAULT form_searched heap-buffer-overflow
		},
		"sorted": func(size int) {
			sort.Ints(unsafe.Slice(cast[int](size), 2)) // FAULT form_sorted heap-buffer-overflow
		},
	} {
		harness.Register("form_"+name, func(bug bool) { run(pick(bug, 15, 16)) })
	}
}
