// Fastcache fills and reads VictoriaMetrics/fastcache, whose chunks are mappings.
package main

import (
	"strconv"

	"github.com/VictoriaMetrics/fastcache"

	"bench/internal/work"
)

func main() {
	r := work.Rand(13)
	cache, text := fastcache.New(32<<20), r.Text(1<<16)
	var sum work.Sum
	var key, value []byte
	for i := range 1200000 {
		key = strconv.AppendInt(key[:0], int64(r.Intn(100000)), 10)
		if i%4 == 0 {
			cache.Set(key, text[r.Intn(1<<15):][:20+r.Intn(100)])
		} else {
			value = cache.Get(value[:0], key)
			sum.Add(uint64(len(value)))
		}
	}
	sum.Print()
}
