package cc

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
)

// gcc's own inline check of a small or unaligned access takes 8 to 20 instructions.
// This one takes three, and leaves any state but zero to code that lies apart.
const (
	// A function that makes calls keeps nothing in the red zone.
	saveAddress    = "\tmovq\t%rdi, -8(%rsp)\n"
	restoreAddress = "\tmovq\t-8(%rsp), %rdi\n"
	// Nearly all sizes that are not in sight are those of a word.
	testSize = `	cmpq	$9, %%rsi
	ja	.Lgoasan_rare%d
`
	testStates = `	shrq	$3, %%rdi
	cmp%c	$0, 0x7fff8000(%%rdi)
	jne	.Lgoasan_rare%[2]d
.Lgoasan_checked%[2]d:
	.subsection	1
.Lgoasan_rare%[2]d:
`
	// A local int has a granule to itself, so its every access comes here: it must start one with 4 to 7 valid bytes.
	testInt = `	movzbl	0x7fff8000(%%rdi), %%edi
	shrl	$2, %%edi
	cmpl	$1, %%edi
%[2]s	jne	.Lgoasan_suspect%[1]d
	testb	$7, %%dil
	je	.Lgoasan_checked%[1]d
.Lgoasan_suspect%[1]d:
`
	// An access lies in the n valid bytes of one granule if its last stays there when moved up by 8-n.
	testOneGranule = `%[3]s	pushq	%%rdi
	shrq	$3, %%rdi
	movzbl	0x7fff8000(%%rdi), %%edi
	cmpl	$8, %%edi
	jae	.Lgoasan_suspect%[1]d
	negl	%%edi
	andl	$7, %%edi
	addq	(%%rsp), %%rdi
	leaq	-1+%[2]s, %%rdi
	xorq	(%%rsp), %%rdi
	cmpq	$8, %%rdi
.Lgoasan_suspect%[1]d:
	popq	%%rdi
	jb	.Lgoasan_checked%[1]d
`
	pushConstant = "\tpushq\t$%d*2+%d\n"
	pushVariable = "\tleaq\t%d(%%rsi,%%rsi), %%rsi\n\tpushq\t%%rsi\n"
	// goasan_suspect learns the place of the access from the five-byte jump.
	callSuspect = `	call	goasan_suspect
	.byte	0xe9
	.long	.Lgoasan_checked%d - . - 4
	.subsection	0
`
)

var checkCall = regexp.MustCompile(`^\tcall\t__asan_(load|store)(\d+|N)_noabort\n`)

// longestUnaligned is the most bytes whose states one load is sure to cover.
const longestUnaligned = 57

// inlineChecks replaces gcc's calls of the functions in checks.h. A call that it
// leaves is slower but as exact.
func inlineChecks(assembly []byte) []byte {
	if bytes.Contains(assembly, []byte(".intel_syntax")) {
		return assembly
	}
	out := make([]byte, 0, len(assembly)*2)
	var known arguments
	count := 0
	for line := range bytes.Lines(assembly) {
		call := checkCall.FindSubmatch(line)
		if call == nil {
			known.pass(line, len(out))
			out = append(out, line...)
			continue
		}
		c := check{label: count, address: known.address}
		if string(call[1]) == "store" {
			c.write = 1
		}
		// The calls that name a size are for aligned accesses.
		switch named, _ := strconv.Atoi(string(call[2])); {
		case named > 0:
			c.size, c.granules = named, (named+7)/8
			out = c.appendTo(out)
		case known.size > longestUnaligned:
			out = append(out, line...)
		case known.size > 0:
			c.size, c.granules = known.size, (known.size+14)/8
			out[known.sizeSetAt] = '#' // only the call would have read it
			out = c.appendTo(out)
		default:
			out = c.appendTo(out)
		}
		known, count = arguments{}, count+1
	}
	return out
}

// check is one call. Its size is 0 if only rsi has it.
type check struct {
	label, size, granules, write int
	address                      []byte
}

func (c check) appendTo(out []byte) []byte {
	if c.address == nil {
		out, c.address = append(out, saveAddress...), []byte(restoreAddress)
	}
	if c.size == 0 {
		out = fmt.Appendf(fmt.Appendf(out, testSize, c.label), testStates, 'w', c.label)
		out = fmt.Appendf(out, testOneGranule, c.label, "0(%rdi,%rsi)", c.address)
		return fmt.Appendf(fmt.Appendf(out, pushVariable, c.write), callSuspect, c.label)
	}
	out = fmt.Appendf(out, testStates, "bwllqqqq"[c.granules-1], c.label)
	switch isAligned := c.granules == 1; {
	case c.size == 4 && isAligned:
		out = fmt.Appendf(out, testInt, c.label, c.address)
	case c.size < 8 || c.size == 8 && !isAligned:
		out = fmt.Appendf(out, testOneGranule, c.label, strconv.Itoa(c.size)+"(%rdi)", c.address)
	default:
		out = append(out, c.address...)
	}
	return fmt.Appendf(fmt.Appendf(out, pushConstant, c.size, c.write), callSuspect, c.label)
}
