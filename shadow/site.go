package shadow

import "github.com/goasan/goasan/internal/rt/site"

// Site is the constant that rewritten code passes to a check: the size and
// direction of the access and the columns of its expression. Only the slow path reads it.
type Site = uintptr

// Parts of a Site.
const (
	Write     = site.Write
	Aligned   = site.Aligned
	SizeShift = site.SizeShift
)

// Columns returns where a site's expression starts on its line, or 0, and its width.
func Columns(s Site) (column, width int) { return site.Columns(s) }
