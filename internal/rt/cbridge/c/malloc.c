// The malloc family and C++'s operator new and delete. The definitions are weak,
// so a program that brings its own keeps them.
#include "bridge.h"

#ifdef GOASAN_LIBRARY
int goasan_owns_malloc(void) { return 0; }
#else

#include <errno.h>
#include <unistd.h>

enum family { MALLOC, NEW, NEW_ARRAY };

#define DEFINE(type, name, parameters)                               \
	type name parameters __attribute__((weak, alias("__wrap_" #name))); \
	type __wrap_##name parameters

static inline __attribute__((always_inline)) void *goasan_heap(enum goasan_operation op, word a, word b, enum family family) {
	if (!likely(goasan_ready))
		goasan_init();
	void *block = (void *)goasan_call(op, a, b, family, 0);
	if (block && goasan_self.ignoring_leaks)
		goasan_call(OP_IGNORE_LEAK, (word)block, 0, 0, 0);
	return block;
}

static inline __attribute__((always_inline)) void *goasan_or_enomem(void *block) {
	if (!block)
		errno = ENOMEM;
	return block;
}

DEFINE(void *, malloc, (size_t size)) { return goasan_or_enomem(goasan_heap(OP_ALLOCATE, size, 0, MALLOC)); }

DEFINE(void *, calloc, (size_t count, size_t size)) {
	return goasan_or_enomem(goasan_heap(OP_ALLOCATE_ZEROED, count, size, MALLOC));
}

DEFINE(void *, realloc, (void *old, size_t size)) {
	void *block = goasan_heap(OP_REALLOCATE, (word)old, size, MALLOC);
	return size ? goasan_or_enomem(block) : block;
}

DEFINE(void *, reallocarray, (void *old, size_t count, size_t size)) {
	size_t total;
	return __builtin_mul_overflow(count, size, &total) ? goasan_or_enomem(NULL) : realloc(old, total);
}

DEFINE(void, free, (void *block)) {
	if (block)
		goasan_heap(OP_FREE, (word)block, 0, MALLOC);
}

// Like glibc's, this rounds a bad alignment up.
DEFINE(void *, memalign, (size_t align, size_t size)) {
	size_t power = 1;
	while (power < align && power << 1)
		power <<= 1;
	return goasan_or_enomem(goasan_heap(OP_ALLOCATE, size, power, MALLOC));
}

DEFINE(void *, aligned_alloc, (size_t align, size_t size)) { return memalign(align, size); }
DEFINE(void *, valloc, (size_t size)) { return memalign(getpagesize(), size); }

DEFINE(void *, pvalloc, (size_t size)) {
	size_t page = getpagesize();
	return memalign(page, size > -page ? size : (size + page - 1) & -page);
}

DEFINE(int, posix_memalign, (void **out, size_t align, size_t size)) {
	if (align < sizeof(void *) || align & (align - 1))
		return EINVAL;
	void *block = goasan_heap(OP_ALLOCATE, size, align, MALLOC);
	if (block)
		*out = block;
	return block ? 0 : ENOMEM;
}

DEFINE(size_t, malloc_usable_size, (void *block)) { return block ? goasan_call(OP_USABLE_SIZE, (word)block, 0, 0, 0) : 0; }

size_t __sanitizer_get_allocated_size(void *block) { return __wrap_malloc_usable_size(block); }

// A comparison that the compiler cannot fold, since the linker picks the definition.
static int goasan_same(void *volatile a, void *volatile b) { return a == b; }

int goasan_owns_malloc(void) { return goasan_same(malloc, __wrap_malloc) && goasan_same(free, __wrap_free); }

extern void (*_ZSt15get_new_handlerv(void))(void) __attribute__((weak));
extern void _ZSt17__throw_bad_allocv(void) __attribute__((weak));
extern void abort(void);

void *_Znwm(size_t), *_Znam(size_t), *__wrap__Znwm(size_t), *__wrap__Znam(size_t);
void _ZdlPv(void *), _ZdaPv(void *), __wrap__ZdlPv(void *), __wrap__ZdaPv(void *);

// A program that replaces one operator expects the others to be built on it and on malloc.
static int goasan_owns_new(void) {
	return goasan_owns_malloc() && goasan_same(_Znwm, __wrap__Znwm) && goasan_same(_Znam, __wrap__Znam) &&
	       goasan_same(_ZdlPv, __wrap__ZdlPv) && goasan_same(_ZdaPv, __wrap__ZdaPv);
}

static void *goasan_new(size_t size, size_t align, enum family family) {
	for (;;) {
		void *block = goasan_owns_new() ? goasan_heap(OP_ALLOCATE, size, align, family)
		              : align           ? memalign(align, size)
		                                : malloc(size);
		if (block)
			return block;
		void (*handler)(void) = _ZSt15get_new_handlerv ? _ZSt15get_new_handlerv() : NULL;
		(handler ? handler : _ZSt17__throw_bad_allocv ? _ZSt17__throw_bad_allocv : abort)();
	}
}

static void goasan_delete(void *block, enum family family) {
	if (!goasan_owns_new())
		free(block);
	else if (block)
		goasan_heap(OP_FREE, (word)block, 0, family);
}

DEFINE(void *, _Znwm, (size_t size)) { return goasan_new(size, 0, NEW); }
DEFINE(void *, _Znam, (size_t size)) { return goasan_owns_new() ? goasan_new(size, 0, NEW_ARRAY) : _Znwm(size); }
DEFINE(void, _ZdlPv, (void *block)) { goasan_delete(block, NEW); }
DEFINE(void, _ZdaPv, (void *block)) { goasan_owns_new() ? goasan_delete(block, NEW_ARRAY) : _ZdlPv(block); }

// The C++ library builds its sized and nothrow forms on the plain and aligned ones.
DEFINE(void *, _ZnwmSt11align_val_t, (size_t size, size_t align)) { return goasan_new(size, align, NEW); }
DEFINE(void *, _ZnamSt11align_val_t, (size_t size, size_t align)) { return goasan_new(size, align, NEW_ARRAY); }
DEFINE(void, _ZdlPvSt11align_val_t, (void *block)) { goasan_delete(block, NEW); }
DEFINE(void, _ZdaPvSt11align_val_t, (void *block)) { goasan_delete(block, NEW_ARRAY); }
#endif
