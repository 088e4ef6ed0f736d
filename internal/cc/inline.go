package cc

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
)

// gcc's own inline check of a small or unaligned access takes 8 to 20 instructions.
// This one takes four, and leaves any state but zero to code that lies apart.
const (
	testStates = `	movq	%%rdi, %%rsi
	shrq	$3, %%rsi
	cmp%c	$0, 0x7fff8000(%%rsi)
	jne	.Lgoasan_rare%[2]d
.Lgoasan_checked%[2]d:
	.subsection	1
.Lgoasan_rare%[2]d:
`
	// With n valid bytes in a granule, an access fits if it stays there when moved up by 8-n.
	testPartialGranule = `	movsbq	0x7fff8000(%%rsi), %%rsi
	negq	%%rsi
	leaq	7+%d(%%rdi,%%rsi), %%rsi
	xorq	%%rdi, %%rsi
	cmpq	$8, %%rsi
	jb	.Lgoasan_checked%d
`
	// goasan_suspect learns the place of the access from the five-byte jump.
	callSuspect = `	movl	$%d, %%esi
	call	goasan_suspect
	.byte	0xe9
	.long	.Lgoasan_checked%d - . - 4
	.subsection	0
`
)

var (
	checkCall    = regexp.MustCompile(`^\tcall\t__asan_(load|store)(\d+|N)_noabort\n`)
	sizeArgument = regexp.MustCompile(`^\tmovl\t\$(\d+), %esi\n`)
	// runsOn matches debug information, and instructions that have operands and are no jumps.
	// But for a call, none of those uses rsi without naming it.
	runsOn = regexp.MustCompile(`^(\t\.loc |\t\.cfi_|\.L[A-Z]+\d+:|\t[a-ik-z]\w*\t\S)`)
)

// inlineChecks replaces gcc's calls of the functions in checks.h. A call that it
// leaves is slower but as exact.
func inlineChecks(assembly []byte) []byte {
	if bytes.Contains(assembly, []byte(".intel_syntax")) {
		return assembly
	}
	out := make([]byte, 0, len(assembly)*2)
	var argument constant
	count := 0
	for line := range bytes.Lines(assembly) {
		call := checkCall.FindSubmatch(line)
		if call == nil {
			argument, out = argument.after(line, len(out)), append(out, line...)
			continue
		}
		// The calls that name a size are for aligned accesses.
		size, _ := strconv.Atoi(string(call[2]))
		granules := (size + 7) / 8
		if size == 0 && argument.value != 0 && argument.value <= longestUnaligned {
			size, granules = argument.value, (argument.value+14)/8
			out[argument.setAt] = '#' // only the call would have read it
		}
		if argument = (constant{}); size == 0 {
			out = append(out, line...)
			continue
		}
		how := size * 2
		if string(call[1]) == "store" {
			how++
		}
		count++
		out = fmt.Appendf(out, testStates, "bwllqqqq"[granules-1], count)
		if granules == 1 && size < 8 {
			out = fmt.Appendf(out, testPartialGranule, size, count)
		}
		out = fmt.Appendf(out, callSuspect, how, count)
	}
	return out
}

// longestUnaligned is the most bytes whose states one load is sure to cover.
const longestUnaligned = 57

// constant is what rsi holds and nothing has read yet, or 0, and where the line that set it starts.
type constant struct{ value, setAt int }

func (c constant) after(line []byte, lineStart int) constant {
	if set := sizeArgument.FindSubmatch(line); set != nil {
		value, _ := strconv.Atoi(string(set[1]))
		return constant{value, lineStart}
	}
	if c.value == 0 || bytes.Contains(line, []byte("si")) || bytes.Contains(line, []byte("call")) || !runsOn.Match(line) {
		return constant{}
	}
	return c
}
