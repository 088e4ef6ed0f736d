/* Included ahead of each C file, which gcc is told to check through calls.
 * Defining the callees here shows gcc's -fipa-ra that a check changes only its
 * arguments and the flags, so the program's values stay in their registers.
 * Most calls are then replaced by a few instructions; see inline.go. */
#pragma GCC system_header
#line 6 "goasan_checks.h"

#if defined __clang__ || !defined __x86_64__ || __GNUC__ < 11
#error This compiler keeps its own checks.
#endif

/* Compiled as C++, a file calls the bridge's functions of these names. */
#ifndef __cplusplus

/* no_reorder puts a definition before its callers, which -fipa-ra needs.
 * Naming the frame makes gcc set one up, without which stacks would skip the caller. */
#define __GOASAN_CHECK(name, parameters, size, write)                                                       \
	__attribute__((__used__, __no_reorder__, __visibility__("hidden"), __no_sanitize_address__,             \
	               __no_instrument_function__, __no_profile_instrument_function__))                         \
	void __builtin___asan_##name##_noabort parameters {                                                     \
		__asm__ __volatile__(".local __asan_" #name "_noabort\n\tpush %1\n\tcall goasan_suspect\n\t.byte 0xe9, 0, 0, 0, 0" \
		                     : "+D"(__address) : "Se"(size * 2L + write), "m"(*(char *)__builtin_frame_address(0)) : "cc"); \
	}
#define __GOASAN_CHECKS(suffix, parameters, size)         \
	__GOASAN_CHECK(load##suffix, parameters, size, 0)     \
	__GOASAN_CHECK(store##suffix, parameters, size, 1)

__GOASAN_CHECKS(1, (void *__address), 1)
__GOASAN_CHECKS(2, (void *__address), 2)
__GOASAN_CHECKS(4, (void *__address), 4)
__GOASAN_CHECKS(8, (void *__address), 8)
__GOASAN_CHECKS(16, (void *__address), 16)
__GOASAN_CHECKS(N, (void *__address, long __size), __size)

#endif
