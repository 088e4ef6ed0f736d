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
)

// inlineChecks replaces gcc's calls of the functions in checks.h. A call that it
// leaves is slower but as exact.
func inlineChecks(assembly []byte) []byte {
	if bytes.Contains(assembly, []byte(".intel_syntax")) {
		return assembly
	}
	out := make([]byte, 0, len(assembly)*2)
	argument, count := 0, 0 // argument is what rsi is known to hold, or 0
	for line := range bytes.Lines(assembly) {
		call := checkCall.FindSubmatch(line)
		if call == nil {
			out, argument = append(out, line...), argumentAfter(line, argument)
			continue
		}
		// The calls that name a size are for aligned accesses.
		size, _ := strconv.Atoi(string(call[2]))
		granules := (size + 7) / 8
		if size == 0 {
			size, granules = argument, (argument+14)/8
		}
		if argument = 0; size == 0 || granules > 8 {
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

// argumentAfter returns the constant in rsi after a line, given the one before it.
func argumentAfter(line []byte, before int) int {
	if constant := sizeArgument.FindSubmatch(line); constant != nil {
		size, _ := strconv.Atoi(string(constant[1]))
		return size
	}
	if before == 0 || bytes.Contains(line, []byte("si")) || !leavesOthersAlone.Match(line) {
		return 0
	}
	return before
}

// leavesOthersAlone matches debug information, and instructions that change only the registers they name.
var leavesOthersAlone = regexp.MustCompile(`^(\t\.loc |\t\.cfi_|\.L[A-Z]+\d+:|\t(v?mov\w+|lea|add|sub|and|x?or|not|neg|s[ah][lr]x?|ro[lr]x?|imul|bswap|cmov\w+)[bwlq]?\t)`)
