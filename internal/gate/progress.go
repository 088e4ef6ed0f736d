package gate

import (
	"fmt"
	"io"
)

// progress writes a line for each package. On a terminal it keeps one more line, which it redraws.
type progress struct {
	w           io.Writer
	terminal    bool
	done, total int
}

func (p *progress) show(activity string) {
	if p.terminal {
		// Wrapping is off while the line is written, so that it stays one line.
		fmt.Fprintf(p.w, "\r\x1b[K\x1b[?7l[%d/%d] %s\x1b[?7h", p.done, p.total, activity)
	}
}

func (p *progress) finish(line string) {
	p.done++
	p.clear()
	fmt.Fprintln(p.w, line)
	p.show("building")
}

func (p *progress) clear() {
	if p.terminal {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
}
