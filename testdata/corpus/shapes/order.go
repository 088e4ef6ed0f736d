package main

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"
	"unsafe"

	"corpus/harness"
)

// The compiler reads variables after it has made a statement's calls. Real code
// relies on that, so the checks must not move a read ahead of a call.

// Store is exported and plain, so that nothing about it can be proven.
type Store struct {
	Cells []int
	At    int
	Next  *Store
}

func (s *Store) grow() int {
	s.Cells = append(s.Cells[:len(s.Cells):len(s.Cells)], 0)
	s.Cells[0]++
	return 7
}

func (s *Store) advance() int { s.At++; return 0 }

func (s *Store) both() (int, error) { return s.grow(), nil }

func (s *Store) first() int { return s.Cells[0] }

// Cursor moves on to just past its memory.
type Cursor struct {
	At   unsafe.Pointer
	Rest []byte
}

func (c *Cursor) step() byte {
	c.At = unsafe.Add(c.At, 1)
	c.Rest = unsafe.Slice((*byte)(c.At), 1)
	return 0
}

func byteAt(p unsafe.Pointer, i int) *byte { return (*byte)(unsafe.Add(p, i)) }

func counted(p unsafe.Pointer) *byte { sink++; return (*byte)(p) }

func newOpaquePair(first int) unsafe.Pointer {
	pair := &[2]int{first, 2}
	return unsafe.Pointer(pair)
}

type flag bool

func panics(f func()) (failed bool) {
	defer func() { failed = recover() != nil }()
	f()
	return false
}

func newPair(s *Store) *[2]int { return &[2]int{s.Cells[0], s.Cells[s.At] + s.Next.At} }

func init() {
	fresh := func() *Store {
		s := &Store{Cells: unsafe.Slice(&make([]int, 3)[0], 3)}
		s.Next = s
		return s
	}
	harness.Register("clean_read_after_call", func(bool) { // CLEAN clean_read_after_call
		s := fresh()
		s.Cells[1] = s.grow()
		harness.Expect(s.Cells[1] == 7, "the target is the grown slice")
		var err error
		s.Cells[2], err = s.both()
		harness.Expect(s.Cells[2] == 7 && err == nil, "two results")
		s.Cells[s.first()] += s.grow()
		harness.Expect(fmt.Sprint(s.Cells) == "[3 7 14 0 0 0]", "a call in the index")
		harness.Expect(s.Cells[s.At]+s.advance() == 7, "an operand")
		harness.Expect(s.At == 1 && s.Cells[s.At]+s.advance() == 14, "the right of &&")
		for ; s.Cells[s.At]+s.advance() != 0; sink++ {
		}
		harness.Expect(sink == 0, "a loop's condition")
		s.At--
		harness.Expect(s.At == 2 && s.Cells[:4][s.At-1]+s.advance() == 14, "an index into a part")
		part, n := s.Cells[1:], s.Cells[0]+s.grow()
		harness.Expect(len(part) == 5 && n == 11, "slicing keeps its turn")
		var set flag = s.At > 0 && s.Cells[0] == s.advance()
		s.Cells[0], set = s.advance(), s.At > 0 && s.advance() == 0
		harness.Expect(bool(set), "an untyped condition")
	})
	harness.Register("clean_address_before_call", func(bool) { // CLEAN clean_address_before_call
		last := stretched(1, 1)
		last[0] = 5
		start := func() *Cursor { return &Cursor{unsafe.Pointer(&last[0]), last} }
		c := start()
		harness.Expect(*byteAt(c.At, 0)+c.step() == 5, "a helper keeps its turn")
		c = start()
		harness.Expect(sink == 0 && *byteAt(c.At, 0)+c.step() == 5, "a helper on the right of &&")
		c = start()
		harness.Expect(sink == 0 && c.Rest[:1][0]+c.step() == 5, "slicing on the right of &&")
		harness.Expect(*counted(start().At) == 5 && sink == 1, "a helper with an effect runs once")
	})
	harness.Register("clean_panic_order", func(bool) { // CLEAN clean_panic_order
		s := fresh()
		var none *Store
		harness.Expect(panics(func() { none.At = s.advance() }) && s.At == 1, "the call comes before the nil check")
		harness.Expect(panics(func() { s.Cells[9] = s.advance() }) && s.At == 2, "the call comes before the bounds check")
		harness.Expect(panics(func() { s.Cells[0], none.At = 6, 7 }) && s.Cells[0] == 6, "the first target is assigned")
		harness.Expect(panics(func() { s.Cells[0], s.Cells[9] = 8, 7 }) && s.Cells[0] == 8, "the first element is assigned")
	})
	harness.Register("clean_inlined_constructor", func(bool) { // CLEAN clean_inlined_constructor
		s := fresh()
		harness.Expect(testing.AllocsPerRun(20, func() { sink = newPair(s)[1] }) == 0, "allocations")
		harness.Expect(testing.AllocsPerRun(20, func() { sink = *(*int)(newOpaquePair(sink)) }) == 0, "allocations behind a cast")
	})
	harness.Register("clean_jumps", func(bool) { // CLEAN clean_jumps
		s, rounds := fresh(), 0
		goto middle
	again:
		for i, v := range s.Cells[:3] {
			if rounds++; i == 1 && rounds < 6 {
				goto again
			} else if v > 0 {
				continue again
			}
		}
		s.Cells[0] = s.advance()
	middle:
		if rounds == 0 {
			goto again
		}
		harness.Expect(rounds == 7, "rounds")
	})
}

func init() {
	harness.Register("clean_panic_line", func(bool) { // CLEAN clean_panic_line
		cells := stretched(8, 8)
		defer func() {
			recover()
			harness.Expect(strings.Contains(string(debug.Stack()), "order.go:900 "), "the line of the index")
		}()
		sink = int(cells /*line order.go:900*/ [9])
	})
}
