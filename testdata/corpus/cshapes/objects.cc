#include "shapes.h"

#include <cstring>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

void cxx_mismatch(int bug) {
	int *volatile cells = new int[4];
	if (bug)
		operator delete(cells); // FAULT cxx_mismatch alloc-dealloc-mismatch
	else
		delete[] cells;
}

int cxx_use_after_delete(int bug) {
	struct alignas(64) wide { int n = 3; } *volatile w = new wide;
	if (bug)
		delete w;
	int n = w->n; // FAULT cxx_use_after_delete heap-use-after-free
	if (!bug)
		delete w;
	return n;
}

int cxx_vector_overflow(int bug) {
	std::vector<int> v(5);
	return v[bug ? 5 : 4]; // FAULT cxx_vector_overflow heap-buffer-overflow
}

__attribute__((noinline)) static int dive(int depth) {
	volatile char small[13], huge[70000];
	small[depth] = huge[depth] = 1;
	return depth ? dive(depth - 1) + small[depth] : std::stoi(std::string("not a number"));
}

__attribute__((noinline, no_sanitize_address)) static int reuse() {
	char wide[1 << 19];
	void *(*volatile fill)(void *, int, size_t) = memset;
	return *(char *)fill(wide, 1, sizeof wide);
}

int cxx_throw_through_frames(void) {
	int sum = 0;
	for (int i = 0; i < 50; i++)
		try {
			dive(5);
		} catch (const std::invalid_argument &) {
			sum += reuse();
		}
	return sum;
}

int cxx_out_of_memory(void) {
	volatile size_t absurd = size_t(1) << 60;
	char *volatile block = new (std::nothrow) char[absurd];
	try {
		block = block ? block : new char[absurd];
	} catch (const std::bad_alloc &) {
		return 1;
	}
	return 0;
}
