package cc

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
)

// arguments is what the assembly so far tells about the registers that a check takes.
type arguments struct {
	// address is an instruction that would give rdi its present value again, or nil.
	address []byte
	// size is what rsi holds and nothing has read yet, or 0, and sizeSetAt where the line that set it starts.
	size, sizeSetAt int
}

var (
	debugLine = regexp.MustCompile(`^(\t\.loc |\t\.cfi_|\.L[A-Z]+\d+:)`)
	setsSize  = regexp.MustCompile(`^\tmovl\t\$(\d+), %esi\n`)
	// Of loads, only those from the frame are sure to give the same value twice.
	setsAddress = regexp.MustCompile(`^\t(?:leaq\t([^@]+)|movq\t(%r\w+|-\d+\(%rbp\))), %rdi\n`)
	readsFrame  = regexp.MustCompile(`^\tmovq\t[^%]`)
	// plainInstruction matches those that use only the registers they name, and write at most the last.
	plainInstruction = regexp.MustCompile(`^\t(?:(?:v?mov\w*|cmov\w+|imul[lq]|(?:lea|add|sub|and|andn|or|xor|s[ah][lr]x?|ro[lr]x?|cmp|test)[bwlq]?)\t.*, |(?:set\w+|(?:not|neg|inc|dec|s[ah][lr])[bwlq])\t)([^ ]+)\n`)
	// register captures what the names of all widths share: a letter or the rest. ah and its like are left out.
	register = regexp.MustCompile(`^%[re]?(?:([a-d])[xl]|(\d+|si|di|bp|sp)[lbwd]?)$`)
)

// pass takes in a line that starts at the given offset of the output.
func (a *arguments) pass(line []byte, offset int) {
	if debugLine.Match(line) {
		return
	}
	if set := setsAddress.FindSubmatch(line); set != nil && !bytes.Contains(set[1], []byte("%rdi")) {
		a.address = line
	} else if plain := plainInstruction.FindSubmatch(line); plain == nil {
		*a = arguments{}
	} else if mayChange(plain[1], a.address) {
		a.address = nil
	}
	if set := setsSize.FindSubmatch(line); set != nil {
		a.size, _ = strconv.Atoi(string(set[1]))
		a.sizeSetAt = offset
	} else if bytes.Contains(line, []byte("si")) {
		a.size = 0
	}
}

// mayChange reports whether a write to target may change what the instruction reads.
func mayChange(target, instruction []byte) bool {
	if target[0] != '%' {
		return readsFrame.Match(instruction)
	}
	if bytes.Contains(target, []byte("mm")) {
		return false
	}
	name := register.FindSubmatch(target)
	return name == nil || bytes.Contains(instruction, fmt.Appendf(nil, "%%r%s", cmp.Or(string(name[2]), string(name[1])+"x")))
}
