package guard

import (
	"unsafe"

	"github.com/goasan/goasan/internal/rt/memory"
	"github.com/goasan/goasan/internal/rt/report"
	"github.com/goasan/goasan/shadow"
)

// Padded is a local with a redzone. The padding is on the right only, so that a
// finalizer can still be set on V if it escapes.
type Padded[T any] struct {
	V   T
	pad memory.Pad
}

// Pad copies v into a Padded.
func Pad[T any](v T) Padded[T] { return Padded[T]{V: v} }

// Local is a function's record of one Padded.
type Local = memory.Local

// Enter poisons the redzone of p until Leave.
func Enter[T any](l *Local, p *Padded[T], label string) {
	l.Enter(unsafe.Pointer(p), unsafe.Sizeof(p.V), &p.pad, label)
}

// Leave is deferred by a function that has padded locals.
//
//go:nosplit
func Leave(locals []Local) {
	for i := range locals {
		locals[i].Leave()
	}
}

// Global describes a package-level variable whose symbol has been enlarged.
type Global = memory.Global

// Globals poisons the redzones of a package's variables.
func Globals(table []Global) { memory.RegisterGlobals(table) }

// Sites registers a package's unsafe sites with `goasan check`.
func Sites(keys string, reached []bool) {
	report.RegisterSites(report.Sites{Keys: keys, Reached: reached})
}

// Reach marks a site as executed. It is not inlined, which hides the shared
// store from the race detector, and reads first, which keeps the line shared.
//
//go:nosplit
//go:noinline
func Reach(site *bool) (_ shadow.Done) {
	if !*site {
		*site = true
	}
	return
}

// Flag is bool under a name that the program cannot have shadowed.
type Flag = bool
