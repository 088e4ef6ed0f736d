// Stands in for the runtime, and compares each check with the plain rule.
#include "bridge.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void __asan_init(void) {}
void __asan_version_mismatch_check_v8(void) {}

static struct { word count, p, size, write; } asked;

word goasan_call(enum goasan_operation op, word p, word size, word write, word unused) {
	asked.count++, asked.p = p, asked.size = size, asked.write = write;
	if (__builtin_cpu_supports("avx"))
		__asm__ volatile("vzeroall");
	__asm__ volatile("xorl %%eax, %%eax; movq %%rax, %%rcx; movq %%rax, %%rdx; movq %%rax, %%rdi; movq %%rax, %%r8;"
	                 "movq %%rax, %%r9; movq %%rax, %%r10; movq %%rax, %%r11"
	                 : : : "rax", "rcx", "rdx", "rdi", "r8", "r9", "r10", "r11");
	return 0;
}

enum { ROOM = 512 };
static char memory[ROOM] __attribute__((aligned(16))), value[ROOM] __attribute__((aligned(16)));

// Only memory[lo..hi) is valid.
static void allow(size_t lo, size_t hi) {
	for (size_t at = 0; at < ROOM; at += 8)
		*SHADOW_OF(memory + at) = at < lo || at >= hi ? 0xfa : hi - at < 8 ? hi - at : 0;
}

static void sweep(void (*access)(void *, void *), size_t size, size_t align, word write) {
	for (size_t hi = 16; hi < 200; hi++) {
		allow(16, hi);
		for (size_t at = 0; at < 216; at += align) {
			asked.count = 0;
			access(memory + at, value);
			word bad = at < 16 || at + size > hi;
			if (asked.count != bad || (bad && (asked.p != (word)memory + at || asked.size != size || asked.write != write))) {
				printf("size %zu, write %zu, at %zu of [16, %zu): %zu requests\n", size, write, at, hi, asked.count);
				exit(1);
			}
		}
	}
}

#define SWEEP(name, size, align)                                      \
	void load_##name(void *, void *), store_##name(void *, void *);   \
	sweep(load_##name, size, align, 0), sweep(store_##name, size, align, 1);
#define UNALIGNED(n) SWEEP(bytes##n, n, 1)

static void keeps_registers(double (*mix)(const int *, long, long, long, long)) {
	for (int i = 0; i < 32; i++)
		memory[i] = i * 7 % 5;
	allow(0, ROOM);
	double undisturbed = mix((int *)memory, 11, 22, 33, 44);
	allow(0, 12);
	asked.count = 0;
	if (mix((int *)memory, 11, 22, 33, 44) != undisturbed || asked.count != 5) {
		printf("a register was lost in %zu requests\n", asked.count);
		exit(1);
	}
}

double mix(const int *, long, long, long, long), mix_avx(const int *, long, long, long, long);

int main(void) {
	if (mmap(SHADOW_OF(0), (word)1 << 44, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
		return perror("mmap"), 1;
	SWEEP(char, 1, 1) SWEEP(short, 2, 2) SWEEP(int, 4, 4) SWEEP(long, 8, 8) SWEEP(wide, 16, 16)
	UNALIGNED(2) UNALIGNED(3) UNALIGNED(8) UNALIGNED(9) UNALIGNED(10) UNALIGNED(25) UNALIGNED(26) UNALIGNED(57) UNALIGNED(58) UNALIGNED(150)
	keeps_registers(mix);
	if (__builtin_cpu_supports("avx"))
		keeps_registers(mix_avx);
	return puts("exact") < 0;
}
