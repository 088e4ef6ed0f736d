package poisoner_test

import (
	"fmt"
	"unsafe"

	"github.com/goasan/goasan/poisoner"
)

// An arena poisons its storage, and declares each block that it hands out. Under
// goasan, running off a block or keeping one past its release is then reported.
func Example_arena() {
	const gap = 16 // left poisoned after each block
	storage, used := make([]byte, 1024), 0
	poisoner.Poison(unsafe.Pointer(&storage[0]), uintptr(len(storage)))

	allocate := func(size int) []byte {
		block := storage[used : used+size]
		used += (size+7)&^7 + gap
		poisoner.Allocated(unsafe.Pointer(&block[0]), uintptr(size))
		return block
	}
	block := allocate(5)
	copy(block, "hello")
	fmt.Println(string(block))

	poisoner.Freed(unsafe.Pointer(&block[0]), uintptr(len(block)))
	fmt.Println(poisoner.IsPoisoned(unsafe.Pointer(&block[0]), 1) == poisoner.Enabled)
	// Output:
	// hello
	// true
}

// A stack marks the part of its storage that holds no element.
func ExampleAnnotateContainer() {
	var cells [8]int64
	const size = unsafe.Sizeof(cells[0])
	length := uintptr(len(cells))
	resize := func(n uintptr) {
		poisoner.AnnotateContainer(unsafe.Pointer(&cells), unsafe.Sizeof(cells), length*size, n*size)
		length = n
	}
	resize(0)

	resize(1)
	cells[0] = 7
	fmt.Println(cells[0], poisoner.IsPoisoned(unsafe.Pointer(&cells[1]), size) == poisoner.Enabled)
	// Output: 7 true
}
