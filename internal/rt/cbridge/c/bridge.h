// The C half of the bridge. It holds no policy: each function here packs its
// arguments into a request for the Go half.
//
// GOASAN_STATIC selects a static link, where libc is reached through the
// linker's --wrap. GOASAN_LIBRARY selects a shared library, which cannot replace
// its host's libc.
#pragma once
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <stddef.h>
#include <stdint.h>

#define HIDDEN __attribute__((visibility("hidden")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define likely(x) __builtin_expect(!!(x), 1)

typedef uintptr_t word;

#ifdef __x86_64__
#define SHADOW_OF(p) ((uint8_t *)(((word)(p) >> 3) + 0x7fff8000))
#else
#define SHADOW_OF(p) ((uint8_t *)(((word)(p) >> 3) + ((word)1 << 36)))
#endif

enum goasan_operation {
	OP_INIT,
	OP_ALLOCATE,
	OP_ALLOCATE_ZEROED,
	OP_REALLOCATE,
	OP_FREE,
	OP_USABLE_SIZE,
	OP_ACCESS,
	OP_OVERLAP,
	OP_FAULT,
	OP_VALID_PREFIX,
	OP_POISON,
	OP_UNPOISON,
	OP_RELEASE,
	OP_POISON_REGION,
	OP_UNPOISON_REGION,
	OP_ANNOTATE_CONTAINER,
	OP_MAP,
	OP_UNMAP,
	OP_REMAP,
	OP_LOCK,
	OP_UNLOCK,
	OP_IGNORE_LEAK,
	OP_IN_RUNTIME,
};

struct goasan_thread {
	word stack_lo, stack_hi, number;
	struct goasan_fake_stack *fake_stack;
	int ignoring_leaks, has_jumped, exiting;
};

struct goasan_globals {
	struct goasan_globals *next;
	const word *first;
	word count;
};

extern HIDDEN int goasan_ready;
extern HIDDEN THREAD_LOCAL struct goasan_thread goasan_self;
extern HIDDEN struct goasan_globals *goasan_all_globals;
extern int __asan_option_detect_stack_use_after_return;

HIDDEN void goasan_init(void);
HIDDEN word goasan_call(enum goasan_operation, word, word, word, word);
HIDDEN word goasan_call6(enum goasan_operation, const word args[6]);
HIDDEN int goasan_owns_malloc(void);
HIDDEN void goasan_adopt_thread(void);
HIDDEN void goasan_release_fake_stack(void);
HIDDEN void goasan_save_registers(void *);
HIDDEN void *goasan_next(const char *name);
void __asan_handle_no_return(void);

// Older compilers cannot build suspect.c, and goasan gives their code no checks that call it.
#if defined __x86_64__ && (__GNUC__ >= 11 || __clang_major__ >= 13)
#define HAS_LEAN_CHECKS
#define NO_VECTORS __attribute__((target("general-regs-only")))
#else
#define NO_VECTORS
#endif

// goasan_plainly_valid spares most short ranges a request. size is not 0.
static inline NO_VECTORS __attribute__((always_inline)) int goasan_plainly_valid(word p, size_t size) {
	typedef uint64_t __attribute__((aligned(1), may_alias)) states;
	const uint8_t *at = SHADOW_OF(p);
	if (!likely(size <= 4096))
		return 0;
	word last = p % 8 + size - 1;
	for (; !likely(last < 64); at += 8, last -= 64)
		if (*(states *)at)
			return 0;
	// Turned so that the last state is at the bottom: only it may be set, to a count that covers the last byte.
	uint64_t rest = *(states *)at << (~last & 56);
	rest = rest << 8 | rest >> 56;
	return rest < 8 && (0xfe << last % 8 | 1) >> rest & 1;
}

static inline __attribute__((always_inline)) void goasan_check(const void *p, size_t size, int write) {
	if (size && likely(goasan_ready) && !likely(goasan_plainly_valid((word)p, size)))
		goasan_call(OP_ACCESS, (word)p, size, write, 0);
}

// WRAP declares __wrap_name as the stand-in for a libc function, and REAL(name)
// is the function itself.
#if defined(GOASAN_STATIC)
#define WRAP(type, name, parameters) \
	type __real_##name parameters;   \
	type __wrap_##name parameters
#define REAL(name) __real_##name
#else
#if defined(GOASAN_LIBRARY)
#define EXPORT_AS(name)
#else
#define EXPORT_AS(name) __asm__(".weak " #name "\n.set " #name ", __wrap_" #name);
#endif
// Looking up early matters: dlsym is not safe in a signal handler or after fork.
#define WRAP(type, name, parameters)                                        \
	static type(*real_##name) parameters;                                   \
	__attribute__((constructor(101))) static void goasan_find_##name(void) { \
		real_##name = goasan_next(#name);                                   \
	}                                                                       \
	EXPORT_AS(name)                                                         \
	type __wrap_##name parameters
#define REAL(name) (likely(real_##name) ? real_##name : (goasan_find_##name(), real_##name))
#endif
