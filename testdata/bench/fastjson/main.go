// Fastjson parses and prints with valyala/fastjson, whose values are zero-copy strings.
package main

import (
	"encoding/json"

	"github.com/valyala/fastjson"

	"bench/internal/work"
)

func main() {
	r := work.Rand(12)
	data := work.Must(json.Marshal(r.Orders(200)))
	var (
		sum    work.Sum
		parser fastjson.Parser
		out    []byte
	)
	for range 900 {
		orders := work.Must(parser.ParseBytes(data))
		for _, order := range orders.GetArray() {
			sum.Add(uint64(order.GetInt("customer", "address", "zip") + len(order.GetStringBytes("note"))))
		}
		out = orders.MarshalTo(out[:0])
		sum.Bytes(out)
	}
	sum.Print()
}
