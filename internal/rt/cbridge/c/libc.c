// Stand-ins for the functions in libc.h, and for those that change mappings.
#include "bridge.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/types.h>

// Declared here because libc's headers would redirect or inline some of the names.
typedef struct _IO_FILE FILE;
extern FILE *stdout;
extern long syscall(long, ...);
struct iovec {
	void *base;
	size_t length;
};

#define CHECKED(type, name, parameters, arguments, before, after) WRAP(type, name, parameters);
#define VARIADIC(name, parameters, with_list, arguments) WRAP(int, name, parameters);
#include "libc.h"
#undef CHECKED
#undef VARIADIC

#define READ(p, n) goasan_check(p, n, 0)
#define WRITE(p, n) goasan_check(p, n, 1)
#define SIZE(s) (REAL(strlen)(s) + 1)
#define SIZE_UP_TO(s, n) ((n) ? REAL(strnlen)(s, (n) - 1) + 1 : 0)
#define STRING(s) READ(s, (s) ? SIZE(s) : 0)
#define RECEIVED(p, n) WRITE(p, (n) > 0 ? (n) : 0)
#define SENT(p, n) READ(p, (n) > 0 ? (n) : 0)
#define COPY goasan_check_copy
#define COMPARE goasan_check_compare
#define VECTORS goasan_check_vectors
#define FORMAT goasan_check_format
#define PRINT_INTO goasan_check_print

// Compilers copy a struct onto itself with memcpy, so equal addresses are no overlap.
static inline __attribute__((always_inline)) void goasan_check_copy(const void *to, const void *from, size_t n) {
	word d = (word)to, s = (word)from;
	if (d != s && (d - s < n || s - d < n) && n < (word)1 << 47 && goasan_ready)
		goasan_call(OP_OVERLAP, d, s, n, 0);
	READ(from, n);
	WRITE(to, n);
}

static void goasan_check_compare(const char *a, const char *b, size_t limit, int fold) {
	size_t n = 0;
	while (n < limit && a[n] && (a[n] == b[n] || (fold && (a[n] ^ b[n]) == 32 && (unsigned)(a[n] | 32) - 'a' < 26)))
		n++;
	READ(a, n + (n < limit));
	READ(b, n + (n < limit));
}

static void goasan_check_vectors(const struct iovec *v, int count, ssize_t moved, int write) {
	for (int i = 0; i < count && moved > 0; moved -= v[i++].length)
		goasan_check(v[i].base, v[i].length < (size_t)moved ? v[i].length : (size_t)moved, write);
}

// goasan_check_format checks the strings of %s. It stops at a conversion it does not know.
static void goasan_check_format(const char *format, va_list original) {
	va_list arguments;
	va_copy(arguments, original);
	STRING(format);
	for (const char *f = format; f && (f = REAL(strchr)(f, '%')) && *++f; f++) {
		size_t precision = SIZE_MAX;
		f += REAL(strspn)(f, "-+ #'0123456789");
		if (*f == '*')
			f++, (void)va_arg(arguments, int);
		if (f[0] == '.' && f[1] == '*') {
			int given = va_arg(arguments, int);
			f += 2, precision = given < 0 ? SIZE_MAX : (size_t)given;
		} else if (*f == '.') {
			for (precision = 0, f++; (unsigned)*f - '0' < 10; f++)
				precision = precision * 10 + *f - '0';
		}
		const char *modifiers = f;
		f += REAL(strspn)(f, "hljztqL");
		if (*f == 's' && f == modifiers) {
			const char *s = va_arg(arguments, const char *);
			READ(s, s ? SIZE_UP_TO(s, precision) : 0);
		} else if (*f && REAL(strchr)("diouxXcpns", *f)) {
			(void)va_arg(arguments, word);
		} else if (*f && REAL(strchr)("aAeEfFgG", *f) && f == modifiers + (*modifiers == 'l')) {
			(void)va_arg(arguments, double);
		} else if (*f != '%' && *f != 'm') {
			break;
		}
	}
	va_end(arguments);
}

// goasan_check_print measures the output first, unless all of the stated room is valid.
static void goasan_check_print(char *to, size_t room, const char *format, va_list original) {
	if (!goasan_ready || (room <= 4096 && goasan_call(OP_VALID_PREFIX, (word)to, room, 0, 0) == room))
		return;
	va_list arguments;
	va_copy(arguments, original);
	int length = REAL(vsnprintf)(NULL, 0, format, arguments);
	va_end(arguments);
	if (length >= 0)
		WRITE(to, (size_t)length < room ? (size_t)length + 1 : room);
}

#define CHECKED(type, name, parameters, arguments, before, after) \
	type __wrap_##name parameters {                               \
		before;                                                   \
		type r = REAL(name) arguments;                            \
		after;                                                    \
		return r;                                                 \
	}
#define VARIADIC(name, parameters, with_list, arguments) \
	int __wrap_##name parameters {                       \
		va_list a;                                       \
		va_start(a, f);                                  \
		int r = __wrap_##with_list arguments;            \
		va_end(a);                                       \
		return r;                                        \
	}
#include "libc.h"

void *__asan_memcpy(void *d, const void *s, size_t n) __attribute__((alias("__wrap_memcpy")));
void *__asan_memmove(void *d, const void *s, size_t n) __attribute__((alias("__wrap_memmove")));
void *__asan_memset(void *d, int c, size_t n) __attribute__((alias("__wrap_memset")));

// The Go runtime maps its own memory through libc too; that is none of our business.
static long goasan_mapping(enum goasan_operation op, long number, const word a[6]) {
	if (!goasan_ready || goasan_call(OP_IN_RUNTIME, 0, 0, 0, 0))
		return syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
	long result = goasan_call6(op, a);
	if (result < 0 && result >= -4095) {
		errno = -result;
		return -1;
	}
	return result;
}

WRAP(void *, mmap, (void *hint, size_t n, int prot, int flags, int fd, off_t at)) {
	return (void *)goasan_mapping(OP_MAP, SYS_mmap, (word[6]){(word)hint, n, prot, flags, fd, at});
}

WRAP(void *, mmap64, (void *hint, size_t n, int prot, int flags, int fd, off_t at)) {
	return __wrap_mmap(hint, n, prot, flags, fd, at);
}

WRAP(int, munmap, (void *p, size_t n)) { return goasan_mapping(OP_UNMAP, SYS_munmap, (word[6]){(word)p, n}); }

WRAP(void *, mremap, (void *p, size_t old, size_t n, int flags, void *to)) {
	enum { FIXED_OR_DONT_UNMAP = 6 };
	return (void *)goasan_mapping(OP_REMAP, SYS_mremap, (word[6]){(word)p, old, n, flags, flags & FIXED_OR_DONT_UNMAP ? (word)to : 0});
}
