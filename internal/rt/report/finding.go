// Package report turns a bad address into a finding, and prints or records it.
package report

import (
	"github.com/goasan/goasan/internal/rt/text"
	"github.com/goasan/goasan/shadow"
)

// Finding is one error, with everything needed to explain it.
type Finding struct {
	Kind    string
	Action  string // what the program did: "READ of size 8"
	Address uintptr
	Site    shadow.Site
	Stack   []uintptr
	Where   string // the address in relation to its block
	Related []Related
	Hint    string
	// Fatal is set when the program cannot go on, whatever the options say.
	Fatal bool
}

// Related is another place that matters to a finding, such as the allocation.
type Related struct {
	Title string
	Stack []uintptr
}

func (f *Finding) relate(title string, stack []uintptr) {
	if len(stack) > 0 {
		f.Related = append(f.Related, Related{title, stack})
	}
}

// locate sets Where, given the bounds of the thing that the address belongs to.
func (f *Finding) locate(addr, start, size uintptr, thing string) {
	relation := text.Count(addr-start, "byte") + " inside"
	if addr < start {
		relation = text.Count(start-addr, "byte") + " before"
	} else if addr >= start+size {
		relation = text.Count(addr-start-size, "byte") + " after"
	}
	f.Where = text.Hex(addr) + " is located " + relation + " " + text.Decimal(size) + "-byte " + thing +
		" [" + text.Hex(start) + ", " + text.Hex(start+size) + ")"
}

func accessAction(size uintptr, site shadow.Site) string {
	if site&shadow.Write != 0 {
		return "WRITE of size " + text.Decimal(size)
	}
	return "READ of size " + text.Decimal(size)
}
