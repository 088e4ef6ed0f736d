#define _GNU_SOURCE
#include "shapes.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void c_printf_freed(int bug) {
	char out[64], *volatile name = strdup("name");
	if (bug)
		free(name);
	snprintf(out, sizeof out, "%d %5.1f %.*s %s", 1, 2.0, 2, "abc", name); // FAULT c_printf_freed heap-use-after-free
	if (!bug)
		free(name);
}

int c_use_after_munmap(int bug) {
	volatile char *p = mmap(0, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (bug)
		munmap((void *)p, 4096);
	return p[8]; // FAULT c_use_after_munmap use-after-munmap
}

int c_poison_interface(int bug) {
	volatile char *p = calloc(1, 32);
	ASAN_POISON_MEMORY_REGION(p + 8, 16);
	if (!bug)
		ASAN_UNPOISON_MEMORY_REGION(p + 8, 16);
	int value = p[10]; // FAULT c_poison_interface use-after-poison
	free((void *)p);
	return value;
}

void c_churn(void **slots, int count, int rounds) {
	for (unsigned i = 0, r = (uintptr_t)&i; i < (unsigned)rounds; i++) {
		r = r * 1664525 + 1013904223;
		free(__atomic_exchange_n(&slots[(r >> 8) % count], calloc(1, 1 + (r >> 20)), __ATOMIC_ACQ_REL));
	}
}

static void *slots[64];

static void *churn(void *unused) {
	c_churn(slots, 64, 200000);
	return unused;
}

int c_fork_and_allocate(void) {
	pthread_t busy;
	int failures = pthread_create(&busy, NULL, churn, NULL), status;
	for (int i = 0; i < 20; i++) {
		pid_t child = fork();
		if (child == 0) {
			c_churn(slots, 64, 100);
			_exit(0);
		}
		failures += waitpid(child, &status, 0) != child || status != 0;
	}
	return failures + pthread_join(busy, NULL);
}

static sigjmp_buf target;

static void jump_back(int number) {
	volatile char local[40];
	local[number % 40] = 1;
	siglongjmp(target, local[number % 40]);
}

int c_signal_jump(void) {
	struct sigaction action = {.sa_handler = jump_back, .sa_flags = SA_ONSTACK}, old;
	volatile int jumps = 0;
	sigaction(SIGUSR2, &action, &old);
	while (jumps < 100)
		if (sigsetjmp(target, 1))
			jumps++;
		else
			raise(SIGUSR2);
	sigaction(SIGUSR2, &old, NULL);
	return jumps;
}

// It returns the line of the first promise that is broken.
int c_allocator_contract(void) {
#define PROMISE(condition) if (!(condition)) return __LINE__
	volatile size_t most = SIZE_MAX;
	void *volatile p;
	void *aligned;
	errno = 0;
	PROMISE(!(p = malloc(most)) && errno == ENOMEM);
	PROMISE(!(p = calloc(most / 2, 4)) && !(p = reallocarray(NULL, most / 2, 4)));
	PROMISE(posix_memalign(&aligned, 24, 8) == EINVAL);
	PROMISE((p = memalign(1 << 20, 5)) && (uintptr_t)p % (1 << 20) == 0 && malloc_usable_size(p) >= 5);
	PROMISE(!realloc(p, most) && !realloc(p, 0));
	PROMISE((p = calloc(1, 1 << 30)) && ((volatile char *)p)[(1 << 30) - 1] == 0);
	free(p);
	PROMISE((p = malloc(16)) && *(volatile unsigned char *)p != 0);
	errno = EDOM;
	free(p);
	PROMISE(errno == EDOM);
	return 0;
}

static volatile int holding;

static void *hold(void *unused) {
	register volatile char *block = malloc(99);
	for (holding = 1;; *block = 1)
		pause();
	return unused;
}

void c_hold_in_register(void) {
	pthread_t thread;
	pthread_create(&thread, NULL, hold, NULL);
	while (!holding)
		usleep(100);
	usleep(10000);
}

static void *exit_deep(void *depth) {
	volatile char huge[70000];
	huge[0] = 1;
	if ((intptr_t)depth == 1)
		pthread_exit(NULL);
	return (char *)exit_deep((void *)((intptr_t)depth - 1)) + huge[0];
}

int c_thread_exits_deep(void) {
	int failures = 0;
	for (intptr_t depth = 8; depth > 0; depth--) {
		pthread_t thread;
		failures += pthread_create(&thread, NULL, exit_deep, (void *)depth) || pthread_join(thread, NULL);
	}
	return failures;
}

int c_dlopen(void) {
	void *library = dlopen("libresolv.so.2", RTLD_NOW);
	return library && !dlopen("libabsent.so", RTLD_NOW) && dlclose(library) == 0;
}
