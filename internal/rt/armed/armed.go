// Package armed is imported by every rewritten package that uses unsafe, cgo or
// mappings. Without it a program has no use for redzones around Go's memory,
// and does not pay for them.
package armed

import _ "unsafe" // for go:linkname

// Armed is the definition of host.Armed.
//
//go:linkname Armed goasan_armed
var Armed = true
