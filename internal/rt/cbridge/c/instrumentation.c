// What gcc and clang call from code built with -fsanitize=address.
#include "bridge.h"

#include <stdlib.h>

enum { ALLOCA_LEFT = 0xca, ALLOCA_RIGHT = 0xcb, OUT_OF_SCOPE = 0xf8, GLOBAL_REDZONE = 0xf9 };

void __asan_init(void) { goasan_init(); }
void __asan_version_mismatch_check_v8(void) {}

#define ENTRY(name, parameters, body) \
	void name parameters { body; }    \
	void name##_noabort parameters __attribute__((alias(#name)));
#define SIZED(kind, write, size)                                                            \
	ENTRY(__asan_report_##kind##size, (word p), goasan_call(OP_ACCESS, p, size, write, 0)) \
	ENTRY(__asan_##kind##size, (void *p), goasan_check(p, size, write))
#define ACCESSES(kind, write)                                                                        \
	SIZED(kind, write, 1) SIZED(kind, write, 2) SIZED(kind, write, 4) SIZED(kind, write, 8)          \
	SIZED(kind, write, 16)                                                                           \
	ENTRY(__asan_report_##kind##_n, (word p, size_t n), goasan_call(OP_ACCESS, p, n, write, 0))      \
	ENTRY(__asan_##kind##N, (void *p, size_t n), goasan_check(p, n, write))
ACCESSES(load, 0)
ACCESSES(store, 1)

#define SET_SHADOW(state)                                             \
	void __asan_set_shadow_##state(volatile uint8_t *at, size_t n) { \
		while (n--)                                                   \
			at[n] = 0x##state;                                        \
	}
SET_SHADOW(00) SET_SHADOW(01) SET_SHADOW(02) SET_SHADOW(03) SET_SHADOW(04) SET_SHADOW(05) SET_SHADOW(06)
SET_SHADOW(07) SET_SHADOW(f1) SET_SHADOW(f2) SET_SHADOW(f3) SET_SHADOW(f5) SET_SHADOW(f8)

void __asan_poison_stack_memory(word p, size_t n) { goasan_call(OP_POISON, p, 0, (n + 7) & ~7, OUT_OF_SCOPE); }
void __asan_unpoison_stack_memory(word p, size_t n) { goasan_call(OP_UNPOISON, p, n, 0, 0); }

// The compiler leaves 32 bytes before an alloca block, and after it rounds up to 32 and leaves 32 more.
void __asan_alloca_poison(word p, size_t n) {
	goasan_call(OP_POISON, p - 32, 0, 32, ALLOCA_LEFT);
	goasan_call(OP_POISON, p, n, ((n + 31) & ~31) + 32, ALLOCA_RIGHT);
}

void __asan_allocas_unpoison(word top, word bottom) {
	if (top && top < bottom)
		goasan_call(OP_UNPOISON, top, (bottom - top) & ~7, 0, 0);
}

// A global's record is eight words, starting with its address, its size and its padded size.
enum { RECORD_WORDS = 8 };
struct goasan_globals *goasan_all_globals;

// Constructors and destructors run one at a time, under the loader's lock.
void __asan_register_globals(const word *first, word count) {
	for (const word *g = first; g < first + count * RECORD_WORDS; g += RECORD_WORDS)
		goasan_call(OP_POISON, g[0], g[1], g[2], GLOBAL_REDZONE);
	struct goasan_globals *node = malloc(sizeof *node);
	if (node) {
		*node = (struct goasan_globals){goasan_all_globals, first, count};
		goasan_all_globals = node;
	}
}

void __asan_unregister_globals(const word *first, word count) {
	for (const word *g = first; g < first + count * RECORD_WORDS; g += RECORD_WORDS)
		goasan_call(OP_UNPOISON, g[0], g[2], 0, 0);
	for (struct goasan_globals *node = goasan_all_globals; node; node = node->next)
		if (node->first == first)
			node->count = 0;
}

void __asan_register_elf_globals(word *done, const word *first, const word *end) {
	if (!*done && first)
		__asan_register_globals(first, (end - first) / RECORD_WORDS);
	*done = 1;
}

void __asan_unregister_elf_globals(word *done, const word *first, const word *end) {
	if (*done && first)
		__asan_unregister_globals(first, (end - first) / RECORD_WORDS);
	*done = 0;
}

// Initialization order and array cookies are not checked.
void __asan_before_dynamic_init(void) {}
void __asan_after_dynamic_init(void) {}
void __asan_poison_cxx_array_cookie(void) {}
word __asan_load_cxx_array_cookie(const word *cookie) { return *cookie; }
