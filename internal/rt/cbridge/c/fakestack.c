// The fake stack: instrumented functions keep their arrays here, so that the
// memory stays poisoned for a while after they return. It runs on every such
// call, which leaves no time for a request to Go.
#include "bridge.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// Class n holds frames of 64<<n bytes, reused in turn.
enum { CLASSES = 11, FRAMES = 32, CLASS_BYTES = FRAMES << 16, RETURNED = 0xf5 };

struct goasan_fake_stack {
	unsigned next[CLASSES];
	struct goasan_fake_stack *next_idle;
};

// The compiler fills in three words of a frame's left redzone, and leaves the fourth.
// It holds the real stack pointer above a low byte that is set while the frame is in use.
#define OWNER(frame) (((word *)(frame))[3])

int __asan_option_detect_stack_use_after_return = 1;

// Stacks of finished threads are kept, since a coroutine may still have frames there.
static struct goasan_fake_stack *goasan_idle;
static char goasan_idle_lock;

static __attribute__((noinline)) struct goasan_fake_stack *goasan_acquire_fake_stack(void) {
	struct goasan_fake_stack *stack = NULL;
	if (goasan_self.exiting)
		return NULL;
	if (!__atomic_test_and_set(&goasan_idle_lock, __ATOMIC_ACQUIRE)) {
		if ((stack = goasan_idle))
			goasan_idle = stack->next_idle;
		__atomic_clear(&goasan_idle_lock, __ATOMIC_RELEASE);
	}
	if (!stack)
		stack = (void *)syscall(SYS_mmap, NULL, (CLASSES + 1L) * CLASS_BYTES, PROT_READ | PROT_WRITE,
		                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
	return goasan_self.fake_stack = stack == MAP_FAILED ? NULL : stack;
}

void goasan_release_fake_stack(void) {
	struct goasan_fake_stack *stack = goasan_self.fake_stack;
	if (!stack)
		return;
	goasan_self.fake_stack = NULL;
	while (__atomic_test_and_set(&goasan_idle_lock, __ATOMIC_ACQUIRE))
		;
	stack->next_idle = goasan_idle;
	goasan_idle = stack;
	__atomic_clear(&goasan_idle_lock, __ATOMIC_RELEASE);
}

static inline __attribute__((always_inline)) void goasan_fill_shadow(word frame, size_t size, uint64_t state) {
	volatile uint64_t *states = (uint64_t *)SHADOW_OF(frame);
#pragma GCC unroll 8
	for (size_t i = 0; i * 64 < size; i++)
		states[i] = state * 0x0101010101010101;
}

// Returning 0 leaves the frame on the real stack.
static inline __attribute__((always_inline)) word goasan_fake_frame(int class, size_t size) {
	struct goasan_fake_stack *stack = goasan_self.fake_stack;
	if (!likely(stack) && !(stack = goasan_acquire_fake_stack()))
		return 0;
	word sp = (word)__builtin_frame_address(0);
	for (int tries = 0; tries < 4; tries++) {
		unsigned i = stack->next[class]++ % FRAMES;
		word frame = (word)stack + (class + 1) * CLASS_BYTES + ((word)i << (6 + class)), owner = OWNER(frame) >> 8;
		// A frame no higher than ours on this thread's stack was skipped by a jump.
		if (!likely(!(uint8_t)OWNER(frame)) &&
		    !(goasan_self.has_jumped && goasan_self.stack_lo <= owner && owner <= sp && sp < goasan_self.stack_hi))
			continue;
		OWNER(frame) = sp << 8 | 1;
		// The function's epilogue clears the low byte through the frame's last word.
		*(word **)(frame + (64 << class) - 8) = &OWNER(frame);
		goasan_fill_shadow(frame, class <= 3 ? 64u << class : size, 0);
		return frame;
	}
	return 0;
}

#define CLASS(n)                                                                              \
	word __asan_stack_malloc_##n(size_t size) { return goasan_fake_frame(n, size); }          \
	word __asan_stack_malloc_always_##n(size_t size) { return goasan_fake_frame(n, size); }   \
	void __asan_stack_free_##n(word frame, size_t size) {                                     \
		goasan_fill_shadow(frame, size, RETURNED);                                            \
		**(uint8_t **)(frame + (64 << n) - 8) = 0;                                            \
	}
CLASS(0) CLASS(1) CLASS(2) CLASS(3) CLASS(4) CLASS(5) CLASS(6) CLASS(7) CLASS(8) CLASS(9) CLASS(10)

void *__asan_get_current_fake_stack(void) { return goasan_self.fake_stack; }

// Conservative collectors in C use this to find the locals of a frame.
void *__asan_addr_is_in_fake_stack(struct goasan_fake_stack *stack, word addr, word *begin, word *end) {
	word class = (addr - (word)stack) / CLASS_BYTES - 1;
	if (!stack || class >= CLASSES)
		return NULL;
	word i = (addr - (word)stack) % CLASS_BYTES >> (6 + class);
	word frame = (word)stack + (class + 1) * CLASS_BYTES + (i << (6 + class));
	if (i >= FRAMES || !(uint8_t)OWNER(frame))
		return NULL;
	if (begin)
		*begin = frame;
	if (end)
		*end = frame + (64 << class);
	return (void *)(OWNER(frame) >> 8);
}
