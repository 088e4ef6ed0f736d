package report

import (
	"github.com/goasan/goasan/internal/rt/host"
	"github.com/goasan/goasan/internal/rt/sys"
	"github.com/goasan/goasan/internal/rt/text"
	"github.com/goasan/goasan/shadow"
)

// painter adds terminal colours, or nothing.
type painter bool

const red, green, blue, magenta, bold = "1;31", "1;32", "1;34", "1;35", "1"

func (p painter) paint(colour, s string) string {
	if !p {
		return s
	}
	return "\x1b[" + colour + "m" + s + "\x1b[0m"
}

func (f *Finding) render(frames []frame, test string, p painter) string {
	at := place(frames)
	headline, action := "ERROR: goasan: "+f.Kind, f.Action
	if f.Address != 0 {
		headline += " on address " + text.Hex(f.Address)
		action += " at " + text.Hex(f.Address)
	}
	if test != "" {
		headline += " in " + test
	}
	if f.Kind != leakKind {
		action += " by goroutine " + text.Decimal(host.Go.Goroutine())
	}
	out := text.Repeat("=", 66) + "\n" + p.paint(red, "=="+text.Decimal(sys.Pid())+"=="+headline) + "\n" +
		p.paint(blue, action) + "\n" + f.excerpt(frames, p) + renderStack(frames) + "\n"
	if f.Where != "" {
		out += p.paint(green, f.Where) + "\n\n"
	}
	for _, r := range f.Related {
		out += p.paint(magenta, r.Title+":") + "\n" + renderStack(symbolize(r.Stack)) + "\n"
	}
	if f.Address != 0 && !f.Fatal {
		out += shadowDump(f.Address, p)
	}
	if f.Hint != "" {
		out += p.paint(bold, "Hint: ") + f.Hint + "\n\n"
	}
	return out + "SUMMARY: goasan: " + f.Kind + " " + at.position() + " in " + at.function + "\n"
}

func renderStack(frames []frame) (out string) {
	for i, f := range frames {
		out += "    #" + text.Decimal(uintptr(i)) + " " + f.function + " " + f.position() + "\n"
	}
	return out
}

// sourceLine returns the frame's line without its ending, if the file is at hand.
func sourceLine(at frame) (string, bool) {
	source, ok := sys.ReadFile(at.file)
	if text.HasPrefix(source, "\ufeff") {
		source = source[3:]
	}
	for range at.line - 1 {
		if _, source, ok = text.Cut(source, "\n"); !ok {
			break
		}
	}
	line, _, _ := text.Cut(source, "\n")
	line, _, _ = text.Cut(line, "\r")
	return line, ok && at.line > 0
}

// excerpt shows the line with the expression marked, or all of it if the columns are unknown.
func (f *Finding) excerpt(frames []frame, p painter) string {
	const longest = 400
	at := place(frames)
	line, ok := sourceLine(at)
	if !ok || len(line) > longest {
		return ""
	}
	column, width := f.columns(frames)
	if column == 0 || column > len(line) || !at.isGo {
		code := text.Trim(line)
		column, width = text.Index(line, code)+1, len(code)
	}
	shown, marks := "", ""
	for i, r := range line {
		cell := string(r)
		if r == '\t' {
			cell = "    "
		} else if r < ' ' || r == 0x7f {
			cell = "?"
		}
		shown += cell
		if n := len([]rune(cell)); i < column-1 {
			marks += text.Repeat(" ", n)
		} else if i < column-1+max(width, 1) {
			marks += text.Repeat("^", n)
		}
	}
	number := text.Decimal(uintptr(at.line))
	return "\n    " + number + " | " + shown + "\n    " + text.Repeat(" ", len(number)) + " | " + p.paint(red, marks) + "\n\n"
}

func shadowDump(addr uintptr, p painter) string {
	const perRow, around = 16 * shadow.Granule, 2
	if addr < perRow*around || addr >= shadow.AddressLimit-perRow*(around+1) {
		return ""
	}
	out := "Shadow bytes around the address (one for every 8 bytes):\n"
	var seen [256]bool
	for row := addr/perRow - around; row <= addr/perRow+around; row++ {
		marker, gap := "  ", " "
		if row == addr/perRow {
			marker = "=>"
		}
		out += marker + text.Hex(row*perRow) + ":"
		for at := row * perRow; at < (row+1)*perRow; at += shadow.Granule {
			state := shadow.StateAt(at)
			seen[state] = true
			cell := text.HexByte(byte(state))
			if state >= 0x80 {
				cell = p.paint(red, cell)
			}
			if at == addr&^(shadow.Granule-1) {
				out, gap = out+"["+cell+"]", ""
			} else {
				out, gap = out+gap+cell, " "
			}
		}
		out += "\n"
	}
	out += "Legend:\n  00  addressable\n"
	for state := 1; state < len(seen); state++ {
		if seen[state] {
			out += "  " + text.HexByte(byte(state)) + "  " + meaning(shadow.State(state)) + "\n"
		}
	}
	return out + "\n"
}

func meaning(s shadow.State) string {
	switch s {
	case shadow.HeapRedzone:
		return "C heap redzone"
	case shadow.HeapFreed:
		return "freed C block"
	case shadow.GoHeapRedzone:
		return "Go heap redzone"
	case shadow.GoHeapCollected:
		return "collected Go object"
	case shadow.GoStackRedzone:
		return "redzone of a Go local"
	case shadow.GoStackReturned:
		return "Go local after return"
	case shadow.GoStackFreed:
		return "goroutine stack no longer in use"
	case shadow.CStackLeft, shadow.CStackMiddle, shadow.CStackRight, shadow.AllocaLeft, shadow.AllocaRight:
		return "C stack redzone"
	case shadow.CStackReturned:
		return "C frame after return"
	case shadow.CStackOutScope:
		return "C local out of scope"
	case shadow.GlobalRedzone:
		return "global redzone"
	case shadow.MappingTail:
		return "past the length of a mapping"
	case shadow.Container:
		return "unused part of a container"
	case shadow.UserPoisoned:
		return "poisoned by the program"
	case shadow.PoolFreed:
		return "declared freed by the program"
	}
	if s.Watch() != 0 {
		return text.Count(s.Valid(), "byte") + " of a string"
	}
	if s < shadow.Granule {
		return "first " + text.Count(s.Valid(), "byte") + " addressable"
	}
	return "not addressable"
}
