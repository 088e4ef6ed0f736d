package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/goasan/goasan/internal/tools/toolkit"
)

// In these templates SIZE is the size of the memory, WIDTH that of the access
// and UINT an integer of that size, and P the address that is accessed.

var memoryKinds = []struct {
	name, global, setUp, base, overflow string
	// Underflow is only promised where there is a left redzone, or the bounds are known.
	underflows, underflowsOpaquely bool
}{
	{"C heap", "", "m := C.calloc(SIZE, 1); defer C.free(m)", "m", "heap-buffer-overflow", true, true},
	{"Go slice", "", "m := make([]byte, SIZE+zero); kept = m", "unsafe.Pointer(&m[0])", "heap-buffer-overflow", true, true},
	{"Go object", "var objectID *[SIZE]byte", "objectID = new([SIZE]byte)", "unsafe.Pointer(objectID)", "heap-buffer-overflow", true, true},
	{"local", "", "var m [SIZE]byte", "unsafe.Pointer(&m)", "stack-buffer-overflow", true, false},
	{"global", "var globalID [SIZE]byte", "", "unsafe.Pointer(&globalID[0])", "global-buffer-overflow", true, false},
	{"mapping", "", "m, _ := syscall.Mmap(-1, 0, SIZE, 3, syscall.MAP_ANON|syscall.MAP_PRIVATE)", "unsafe.Pointer(&m[0])", "heap-buffer-overflow", false, false},
}

var accessForms = []struct {
	statement string
	anyWidth  bool
}{
	{"sink = int(*(*UINT)(P))", false},
	{"*(*UINT)(P) = 1", false},
	{"q := (*UINT)(P); *q++", false},
	{"(*struct{ f UINT })(P).f |= 2", false},
	{"sink = int(unsafe.Slice((*UINT)(P), 1)[zero])", false},
	{"*(*UINT)(P) = UINT(call())", false},
	{"if call() == 0 && *(*UINT)(P) == 9 { sink++ }", false},
	{"v := *(*[WIDTH]byte)(P); sink = int(v[zero])", true},
	{"*(*[WIDTH]byte)(P) = [WIDTH]byte{}", true},
	{"for _, b := range unsafe.Slice((*byte)(P), WIDTH) { sink += int(b) }", true},
	{"s := unsafe.Slice((*byte)(P), WIDTH); for i := 0; i < len(s); i++ { s[i] = 0 }", true},
	{"for i := range WIDTH { sink += int((*[1 << 20]byte)(P)[i]) }", true},
	{"copy(unsafe.Slice((*byte)(P), WIDTH), filler[:])", true},
	{"copy(filler[:], unsafe.Slice((*byte)(P), WIDTH))", true},
	{"clear(unsafe.Slice((*byte)(P), WIDTH))", true},
	{"sink = len(append(unsafe.Slice((*byte)(P), WIDTH)[:0], filler[:WIDTH]...))", true},
	{"sink = len(string(unsafe.Slice((*byte)(P), WIDTH)))", true},
	{"if unsafe.String((*byte)(P), WIDTH) == string(filler[:WIDTH]) { sink++ }", true},
	{"sink = lookup[unsafe.String((*byte)(P), WIDTH)]", true},
}

const generatedPrelude = `package main

// #include <stdlib.h>
import "C"
import ("os"; "strconv"; "syscall"; "unsafe")

var (zero, sink int; kept []byte; filler [128]byte; lookup = map[string]int{"": 1}; _ = syscall.Mmap)

//go:noinline
func call() int { return zero }

func main() { i, _ := strconv.Atoi(os.Args[1]); cases[i]() }
`

type generatedCase struct {
	source, kind string // kind is "" for a correct program
}

func generateCase(r *rand.Rand, id int) generatedCase {
	memory, form, opaque := memoryKinds[r.IntN(len(memoryKinds))], accessForms[r.IntN(len(accessForms))], r.IntN(2) == 0
	size, width := 1+r.IntN(1<<(2+r.IntN(8))), 1<<r.IntN(4)
	if form.anyWidth {
		width = 1 + r.IntN(1<<r.IntN(7))
	}
	// Most offsets are within a few bytes of an edge.
	offset := []int{size - width, size - width, size - width + 1, size - width + r.IntN(9), size, 0, r.IntN(size), -1 - r.IntN(8)}[r.IntN(8)]
	if offset < 0 && (!memory.underflows || opaque && !memory.underflowsOpaquely) {
		offset = 0
	}
	at := "OFFSET"
	if r.IntN(2) == 0 {
		at = "zero+OFFSET"
	}
	source := memory.global + "; func caseID() { " + memory.setUp + "; " + strings.ReplaceAll(form.statement, "(P)", "(unsafe.Add("+memory.base+", "+at+"))") + " }"
	if opaque {
		source = memory.global + "; func caseID() { " + memory.setUp + "; accessID(unsafe.Add(" + memory.base + ", " + at + ")) }; func accessID(P unsafe.Pointer) { " + form.statement + " }"
	}
	c := generatedCase{source: strings.NewReplacer("ID", strconv.Itoa(id), "SIZE", strconv.Itoa(size), "WIDTH", strconv.Itoa(width),
		"UINT", "uint"+strconv.Itoa(8*width), "OFFSET", "("+strconv.Itoa(offset)+")").Replace(strings.TrimPrefix(source, "; "))}
	if offset < 0 || offset+width > size {
		c.kind = memory.overflow
	}
	return c
}

// Programs are generated over memory kind, access form, size and offset, one on each line.
func TestGeneratedPrograms(t *testing.T) {
	t.Parallel()
	r, dir := rand.New(rand.NewPCG(2027, 1)), t.TempDir()
	cases, source, table := make([]generatedCase, 1500), generatedPrelude, ""
	for id := range cases {
		cases[id] = generateCase(r, id)
		source, table = source+cases[id].source+"\n", table+fmt.Sprintf("case%d,\n", id)
	}
	writeFiles(t, dir, map[string]string{"go.mod": "module generated\ngo 1.26\n", "main.go": source + "var cases = []func(){\n" + table + "}\n"})
	mustRun(t, toolkit.Command{Dir: dir}, goasan, "build", "-o", "generated", ".")
	failures := 0
	for id, c := range cases {
		outcome, want := toolkit.Command{}.Run(filepath.Join(dir, "generated"), strconv.Itoa(id)), ""
		if c.kind != "" {
			want = fmt.Sprintf("SUMMARY: goasan: %s %s:%d", c.kind, filepath.Join(dir, "main.go"), strings.Count(generatedPrelude, "\n")+1+id)
		}
		if got := summary.FindString(outcome.Output); got != want || (outcome.Status == 0) != (want == "") {
			t.Errorf("%s\ngot  %q, exit status %d\nwant %q", c.source, got, outcome.Status, want)
			if failures++; failures == 15 {
				t.FailNow()
			}
		}
	}
}
