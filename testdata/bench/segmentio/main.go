// Segmentio marshals and unmarshals with segmentio/encoding, whose codecs work on unsafe pointers.
package main

import (
	"github.com/segmentio/encoding/json"

	"bench/internal/work"
)

func main() {
	var sum work.Sum
	work.JSONRoundTrips(&sum, 200, json.Marshal, json.Unmarshal)
	sum.Print()
}
