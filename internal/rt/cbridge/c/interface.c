// The calls in <sanitizer/asan_interface.h> and its neighbours that libraries use.
#include "bridge.h"

static word goasan_ask(enum goasan_operation op, word a, word b, word c, word d) {
	goasan_init();
	return goasan_call(op, a, b, c, d);
}

void __asan_poison_memory_region(word p, size_t n) { goasan_ask(OP_POISON_REGION, p, n, 0, 0); }
void __asan_unpoison_memory_region(word p, size_t n) { goasan_ask(OP_UNPOISON_REGION, p, n, 0, 0); }

word __asan_region_is_poisoned(word p, size_t n) {
	word valid = goasan_ask(OP_VALID_PREFIX, p, n, 0, 0);
	return valid == n ? 0 : p + valid;
}

int __asan_address_is_poisoned(word p) { return __asan_region_is_poisoned(p, 1) != 0; }

void __asan_get_shadow_mapping(size_t *scale, size_t *offset) { *scale = 3, *offset = (size_t)SHADOW_OF(0); }

void __sanitizer_annotate_contiguous_container(word begin, word end, word old_used_end, word used_end) {
	goasan_ask(OP_ANNOTATE_CONTAINER, begin, end - begin, old_used_end - begin, used_end - begin);
}

// Only the unused tail of a double-ended container is guarded.
void __sanitizer_annotate_double_ended_contiguous_container(word begin, word end, word old_begin, word old_end, word new_begin, word new_end) {
	(void)old_begin, (void)old_end;
	__sanitizer_annotate_contiguous_container(begin, end, begin, end);
	if (new_begin != new_end)
		__sanitizer_annotate_contiguous_container(begin, end, end, new_end);
}

word __sanitizer_contiguous_container_find_bad_address(word begin, word used_end, word end) {
	word bad = __asan_region_is_poisoned(begin, used_end - begin);
	for (word p = used_end; !bad && p < (end & ~(word)7); p = (p | 7) + 1)
		bad = __asan_address_is_poisoned(p) ? 0 : p;
	return bad;
}

int __sanitizer_verify_contiguous_container(word begin, word used_end, word end) {
	return !__sanitizer_contiguous_container_find_bad_address(begin, used_end, end);
}

#define UNALIGNED(bits)                                                                \
	typedef uint##bits##_t __attribute__((aligned(1), may_alias)) unaligned##bits;     \
	uint##bits##_t __sanitizer_unaligned_load##bits(const unaligned##bits *p) {        \
		goasan_check(p, sizeof *p, 0);                                                 \
		return *p;                                                                     \
	}                                                                                  \
	void __sanitizer_unaligned_store##bits(unaligned##bits *p, uint##bits##_t value) { \
		goasan_check(p, sizeof *p, 1);                                                 \
		*p = value;                                                                    \
	}
UNALIGNED(16) UNALIGNED(32) UNALIGNED(64)

void __lsan_ignore_object(word p) { goasan_ask(OP_IGNORE_LEAK, p, 0, 0, 0); }
void __lsan_disable(void) { goasan_self.ignoring_leaks++; }
void __lsan_enable(void) { goasan_self.ignoring_leaks--; }

// A fiber needs no fake stack of its own: frames are released one by one.
void __sanitizer_start_switch_fiber(void **saved, const void *bottom, size_t size) {
	(void)bottom, (void)size;
	if (saved)
		*saved = NULL;
}

void __sanitizer_finish_switch_fiber(void *saved, word *old_bottom, size_t *old_size) {
	(void)saved;
	if (old_bottom)
		*old_bottom = goasan_self.stack_lo;
	if (old_size)
		*old_size = goasan_self.stack_hi - goasan_self.stack_lo;
}

// These are accepted and do nothing. All writable memory is a root already,
// leaks are looked for at exit, and reports are goasan's own.
void __lsan_register_root_region(void) {}
void __lsan_unregister_root_region(void) {}
void __lsan_do_leak_check(void) {}
int __lsan_do_recoverable_leak_check(void) { return 0; }
void __asan_describe_address(void) {}
void __asan_set_error_report_callback(void) {}

// The race detector defines these too.
__attribute__((weak)) void __sanitizer_set_death_callback(void) {}
__attribute__((weak)) void __sanitizer_print_stack_trace(void) {}
