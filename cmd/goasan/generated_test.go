package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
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
	{"sink = *other + int(*(*UINT)(P))", false},
	{"sink = int(*(*UINT)(P)) + *other", false},
	{"sink = int(*(*UINT)(same((P)))) + *other", false},
	{"(*struct{ _ [13]byte; f [WIDTH]byte })(unsafe.Add((P), -13)).f = [WIDTH]byte{byte(*other)}", true},
	{"for s := unsafe.Slice((*byte)(P), WIDTH); len(s) > 0; s = s[1:] { sink += int(s[0]) }", true},
	{"s := unsafe.String((*byte)(P), WIDTH); for i := 0; i < len(s); i++ { rest := s[i:]; sink += int(rest[0]) }", true},
	{"s := unsafe.Slice((*byte)(P), WIDTH); for i := range s { b := &s[i]; *b = 0 }", true},
	{"s := unsafe.Slice((*byte)(P), WIDTH)[:0]; for len(s) < cap(s) { s = s[:len(s)+1]; s[len(s)-1] = 0 }", true},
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

// Bounds from source do not pass through a call, a string that is indexed or compared, or the address of an element.
var losesOrigin = regexp.MustCompile(`same\(|(:=|if) unsafe\.String|&s\[`)

const generatedPrelude = `

// #include <stdlib.h>
import "C"
import ("syscall"; "unsafe")

var (zero, sink int; kept []byte; filler [128]byte; lookup = map[string]int{"": 1}; _ = syscall.Mmap; other = (*int)(C.calloc(8, 1)))

//go:noinline
func call() int { return zero }

func same(p unsafe.Pointer) unsafe.Pointer { return p }
`

const generatedDriver = `package main

import ("os"; "strconv"; "generated/library")

func main() { i, _ := strconv.Atoi(os.Args[1]); [][]func(){Cases, library.Cases}[i%2][i/2]() }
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
	if offset < 0 && (!memory.underflows || (opaque || losesOrigin.MatchString(form.statement)) && !memory.underflowsOpaquely) {
		offset = 0
	}
	at := "OFFSET"
	if r.IntN(2) == 0 {
		at = "zero+OFFSET"
	}
	// A function that cannot be inlined gets other checks.
	if r.IntN(2) == 0 {
		form.statement = "defer call(); " + form.statement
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
	// Package main gets other checks than a library, so half the cases go into each.
	paths := []string{"cases.go", filepath.Join("library", "cases.go")}
	cases, sources, tables := make([]generatedCase, 2000), []string{"package main" + generatedPrelude, "package library" + generatedPrelude}, make([]string, 2)
	for id := range cases {
		cases[id] = generateCase(r, id)
		sources[id%2] += cases[id].source + "\n"
		tables[id%2] += fmt.Sprintf("case%d,\n", id)
	}
	for i, path := range paths {
		writeFiles(t, dir, map[string]string{path: sources[i] + "var Cases = []func(){\n" + tables[i] + "}\n"})
	}
	writeFiles(t, dir, map[string]string{"go.mod": "module generated\ngo 1.26\n", "main.go": generatedDriver})
	mustRun(t, toolkit.Command{Dir: dir}, goasan, "build", "-o", "generated", ".")
	failures := 0
	for id, c := range cases {
		outcome, want := toolkit.Command{}.Run(filepath.Join(dir, "generated"), strconv.Itoa(id)), ""
		if c.kind != "" {
			want = fmt.Sprintf("SUMMARY: goasan: %s %s:%d", c.kind, filepath.Join(dir, paths[id%2]), strings.Count(generatedPrelude, "\n")+1+id/2)
		}
		if got := summary.FindString(outcome.Output); got != want || (outcome.Status == 0) != (want == "") {
			t.Errorf("%s\ngot  %q, exit status %d\nwant %q", c.source, got, outcome.Status, want)
			if failures++; failures == 15 {
				t.FailNow()
			}
		}
	}
}
