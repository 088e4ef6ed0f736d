// Xsync churns a puzpuzpuz/xsync map, whose buckets hold unsafe pointers.
package main

import (
	"github.com/puzpuzpuz/xsync/v4"

	"bench/internal/work"
)

func main() {
	r := work.Rand(15)
	counts := xsync.NewMap[string, int]()
	var sum work.Sum
	for i := range 4000000 {
		word := r.Word()
		n, _ := counts.Load(word)
		if sum.Add(uint64(n)); i%8 == 0 {
			counts.Store(word, n+1)
		} else if i%61 == 0 {
			counts.Delete(word)
		}
	}
	sum.Print()
}
