// Roaring combines RoaringBitmap bitmaps that are views of their serialized bytes.
package main

import (
	"github.com/RoaringBitmap/roaring/v2"

	"bench/internal/work"
)

func main() {
	r := work.Rand(14)
	views := make([]*roaring.Bitmap, 16)
	for i := range views {
		built := roaring.New()
		for range 5000 << (i % 5) {
			built.Add(uint32(r.Intn(1 << 20)))
		}
		views[i] = roaring.New()
		work.Must(views[i].FromBuffer(work.Must(built.ToBytes())))
	}
	var sum work.Sum
	for range 700 {
		a, b := views[r.Intn(len(views))], views[r.Intn(len(views))]
		both := roaring.And(a, b)
		sum.Add(roaring.Or(a, b).GetCardinality() + roaring.Xor(a, b).GetCardinality())
		for members := both.Iterator(); members.HasNext(); {
			sum.Add(uint64(members.Next()))
		}
	}
	sum.Print()
}
