// Threads splits a fixed number of allocations over as many goroutines as it has arguments.
package main

// #include <stdlib.h>
import "C"

import (
	"os"
	"sync"
	"unsafe"
)

func main() {
	var wg sync.WaitGroup
	for range os.Args[1:] {
		wg.Go(func() {
			var live [64]unsafe.Pointer
			for i := range 12_000_000 / len(os.Args[1:]) {
				C.free(live[i%64])
				live[i%64] = C.malloc(C.size_t(16 + i%13*16))
			}
			for _, block := range live {
				C.free(block)
			}
		})
	}
	wg.Wait()
}
