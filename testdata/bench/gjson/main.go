// Gjson runs path queries with tidwall/gjson, which views its input as a string.
package main

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"bench/internal/work"
)

func main() {
	r := work.Rand(11)
	data := work.Must(json.Marshal(r.Orders(200)))
	var sum work.Sum
	for range 300 {
		for _, path := range []string{
			fmt.Sprintf("%d.customer.address.zip", r.Intn(200)),
			fmt.Sprintf("#(customer.address.zip>%d)#.id", r.Intn(100000)),
			"#.items.0.sku",
		} {
			sum.Bytes([]byte(gjson.GetBytes(data, path).Raw))
		}
	}
	sum.Print()
}
