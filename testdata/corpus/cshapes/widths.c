#include "shapes.h"

#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <emmintrin.h>
#define LOAD16(p) _mm_loadu_si128((const __m128i *)(p))
#else
#include <arm_neon.h>
#define LOAD16(p) vld1q_u8((const unsigned char *)(p))
#endif

// Each function reads the last bytes of a block that is one byte short if there is to be a bug.
static char *volatile block;

int c_unaligned_load(int bug) {
	long value;
	block = calloc(1, 13 - bug);
	memcpy(&value, block + 5, sizeof value); // FAULT c_unaligned_load heap-buffer-overflow
	free(block);
	return value;
}

int c_vector_load(int bug) {
	block = calloc(1, 19 - bug);
	volatile __auto_type value = LOAD16(block + 3); // FAULT c_vector_load heap-buffer-overflow
	free(block);
	return value[0];
}

int c_struct_copy(int bug) {
	static volatile struct record { long words[12]; } copy;
	block = calloc(1, sizeof copy - bug);
	copy = *(struct record *)block; // FAULT c_struct_copy heap-buffer-overflow
	free(block);
	return copy.words[11];
}
