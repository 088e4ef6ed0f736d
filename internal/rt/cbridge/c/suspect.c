// The rare part of the inline checks that goasan puts into C on amd64. Its
// callers expect all registers but rdi to be kept, the vector ones too.
#include "bridge.h"

#ifdef HAS_LEAN_CHECKS
#include <cpuid.h>

static NO_VECTORS __attribute__((noinline)) void goasan_ask_keeping_vectors(word p, size_t size, int write) {
	// The x87, SSE, AVX, AVX-512 and APX registers, and the most room that they take.
	enum { COMPONENTS = 0x800e7, BYTES = 2688, HEADER = 512 };
	volatile word saved[BYTES / 8] __attribute__((aligned(64)));
	static unsigned features;
	if (!features) {
		unsigned a, b, d;
		__cpuid(1, a, b, features, d);
	}
	if (!(features & bit_OSXSAVE)) {
		__asm__ volatile("fxsave64 %0" : "=m"(saved));
		goasan_call(OP_ACCESS, p, size, write, 0);
		__asm__ volatile("fxrstor64 %0" : : "m"(saved));
		return;
	}
	for (int i = 0; i < 8; i++)
		saved[HEADER / 8 + i] = 0;
	__asm__ volatile("xsave64 %0" : "+m"(saved) : "a"(COMPONENTS), "d"(0));
	goasan_call(OP_ACCESS, p, size, write, 0);
	__asm__ volatile("xrstor64 %0" : : "m"(saved), "a"(COMPONENTS), "d"(0));
}

// how is twice the size, plus one for a write.
HIDDEN NO_VECTORS void goasan_judge(word p, word how, word *return_address) {
	if (likely(how < 2 || goasan_plainly_valid(p, how / 2)))
		return;
	// The call is followed by a jump back to the access. Taking it now puts the access's line in the stack.
	*return_address += 5 + *(int32_t *)(*return_address + 1);
	goasan_ask_keeping_vectors(p, how / 2, how % 2);
}

// Takes the address in rdi and how on the stack, which it pops.
// In assembly, since clang's no_caller_saved_registers does not keep the arguments.
HIDDEN __attribute__((naked)) void goasan_suspect(void) {
	__asm__("push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16; mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
	        "push %rax; push %rcx; push %rdx; push %rsi; push %r8; push %r9; push %r10; push %r11\n"
	        "and $-16, %rsp; mov 16(%rbp), %rsi; lea 8(%rbp), %rdx; call goasan_judge; lea -64(%rbp), %rsp\n"
	        "pop %r11; pop %r10; pop %r9; pop %r8; pop %rsi; pop %rdx; pop %rcx; pop %rax\n"
	        "pop %rbp; .cfi_def_cfa %rsp, 8; ret $8");
}
#endif
