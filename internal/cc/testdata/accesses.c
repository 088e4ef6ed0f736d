// Compiled with checks: a load and a store of each size, aligned or not.
#include <stddef.h>

#define ACCESS(name, type)                              \
	void load_##name(void *p, void *value) {            \
		type loaded = *(type *)p;                       \
		__builtin_memcpy(value, &loaded, sizeof loaded); \
	}                                                   \
	void store_##name(void *p, void *value) { *(type *)p = *(type *)value; }
#define UNALIGNED(n)                            \
	typedef struct { char bytes[n]; } bytes##n; \
	ACCESS(bytes##n, bytes##n)

ACCESS(char, char)
ACCESS(short, short)
ACCESS(int, int)
ACCESS(long, long)
ACCESS(wide, __int128)
UNALIGNED(2) UNALIGNED(3) UNALIGNED(8) UNALIGNED(9) UNALIGNED(10) UNALIGNED(25) UNALIGNED(26) UNALIGNED(57) UNALIGNED(58) UNALIGNED(150)

// These keep many values in registers across each check.
typedef double vector __attribute__((vector_size(32), aligned(8)));
#define MIX(name, attributes)                                                                          \
	attributes double name(const int *p, long a, long b, long c, long d) {                             \
		vector v = {1, 2, 3, 4}, w = {5, 6, 7, 8};                                                     \
		long e = 1, f = 2, g = 3, h = 4, i;                                                            \
		for (i = 0; i < 8; i++) {                                                                      \
			long n = *(const volatile int *)(p + i);                                                   \
			v = v * 0.5 + w, w = w - (double)n;                                                        \
			a += n ^ h, b ^= a + 1, c += b >> 1, d ^= c + 2, e += d >> 2, f ^= e, g += f, h ^= g >> 1; \
		}                                                                                              \
		return v[0] + v[1] * 2 + v[2] * 3 + v[3] * 5 + w[3] + a + b + c + d + e + f + g + h;           \
	}
MIX(mix, )
MIX(mix_avx, __attribute__((target("avx"))))
