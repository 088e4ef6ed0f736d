package main

import (
	"unsafe"

	"github.com/goasan/goasan/poisoner"

	"corpus/harness"
)

type node struct {
	next  *node
	label string
}

type pool struct {
	nodes [4]node
	used  int
}

func (p *pool) get() *node {
	n := &p.nodes[p.used]
	p.used++
	poisoner.Allocated(unsafe.Pointer(n), unsafe.Sizeof(*n))
	return n
}

func (p *pool) put(n *node) {
	poisoner.Freed(unsafe.Pointer(n), unsafe.Sizeof(*n)) // FAULT pool_double_free double-free
}

func init() {
	harness.Register("pool_use_after_free", func(bug bool) {
		p := new(pool)
		n := p.get()
		if bug {
			p.put(n)
		}
		n.label = "late" // FAULT pool_use_after_free heap-use-after-free
	})
	harness.Register("pool_double_free", func(bug bool) {
		p := new(pool)
		n := p.get()
		if p.put(n); bug {
			p.put(n)
		}
	})
	harness.Register("pool_poisoned_in_loop", func(bug bool) {
		buf, sum := make([]byte, 1<<16), 0
		poisoner.Poison(unsafe.Pointer(&buf[8000]), 8)
		harness.Expect(poisoner.Enabled && poisoner.Addressable(unsafe.Pointer(&buf[0]), 1<<16) == 8000, "query")
		if !bug {
			poisoner.Unpoison(unsafe.Pointer(&buf[8000]), 8)
		}
		for i := range buf {
			sum += int(buf[i]) // FAULT pool_poisoned_in_loop use-after-poison
		}
	})
	harness.Register("pool_container", func(bug bool) {
		var storage [32]byte
		poisoner.AnnotateContainer(unsafe.Pointer(&storage), 32, 32, 3)
		used := 3
		if !bug {
			poisoner.AnnotateContainer(unsafe.Pointer(&storage), 32, 3, 4)
		}
		storage[used] = 1 // FAULT pool_container container-overflow
	})
}
