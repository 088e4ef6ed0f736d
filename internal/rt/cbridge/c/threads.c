// Threads and non-local jumps: whatever leaves C frames without running their epilogues.
#include "bridge.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static pthread_key_t goasan_exit_key;

static void goasan_clear_stack(enum goasan_operation how, word from) {
	from &= ~(word)7;
	goasan_call(how, from, (goasan_self.stack_hi - from) & ~(word)7, 0, 0);
}

static void goasan_thread_exits(void *unused) {
	(void)unused;
	goasan_self.exiting = 1;
	goasan_release_fake_stack();
	goasan_clear_stack(OP_RELEASE, goasan_self.stack_lo);
}

void goasan_adopt_thread(void) {
	static word threads;
	word number = __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);
	if (number == 0)
		pthread_key_create(&goasan_exit_key, goasan_thread_exits);
	goasan_self.number = number;
	pthread_attr_t attributes;
	void *lo;
	size_t size;
	if (pthread_getattr_np(pthread_self(), &attributes) != 0)
		return;
	pthread_attr_getstack(&attributes, &lo, &size);
	pthread_attr_destroy(&attributes);
	goasan_self.stack_lo = (word)lo;
	goasan_self.stack_hi = (word)lo + size;
	pthread_setspecific(goasan_exit_key, &goasan_self);
}

struct goasan_start {
	void *(*run)(void *);
	void *argument;
};

static void *goasan_thread_main(void *data) {
	struct goasan_start start = *(struct goasan_start *)data;
	goasan_adopt_thread();
	free(data);
	return start.run(start.argument);
}

WRAP(int, pthread_create, (pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)) {
	struct goasan_start *start = malloc(sizeof *start);
	if (!start)
		return EAGAIN;
	*start = (struct goasan_start){run, argument};
	// Until the thread runs, only the kernel may hold this address.
	goasan_call(OP_IGNORE_LEAK, (word)start, 0, 0, 0);
	int failure = REAL(pthread_create)(thread, attributes, goasan_thread_main, start);
	if (failure)
		free(start);
	return failure;
}

// The frames that a jump skips are not known, so the whole stack loses its redzones.
void __asan_handle_no_return(void) {
	word sp = (word)__builtin_frame_address(0);
	stack_t alternate;
	goasan_self.has_jumped = 1;
	if (goasan_self.stack_lo <= sp && sp < goasan_self.stack_hi) {
		goasan_clear_stack(OP_UNPOISON, sp);
	} else if (sigaltstack(NULL, &alternate) == 0 && alternate.ss_flags == SS_ONSTACK) {
		goasan_call(OP_UNPOISON_REGION, (word)alternate.ss_sp, alternate.ss_size, 0, 0);
		goasan_clear_stack(OP_RELEASE, goasan_self.stack_lo);
	}
}

// Instrumented code calls the above itself; these serve prebuilt libraries.
#define JUMP(name)                               \
	WRAP(void, name, (void *target, int value)) { \
		__asan_handle_no_return();               \
		REAL(name)(target, value);               \
	}
JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)

WRAP(int, _Unwind_RaiseException, (void *exception)) {
	__asan_handle_no_return();
	return REAL(_Unwind_RaiseException)(exception);
}

// A block may be known only to a register of a running C thread. The leak scan
// finds the copies here, among the other globals.
enum { MAX_THREADS = 4096 };
static struct { word registers[32]; } goasan_saved[MAX_THREADS];
static int goasan_saved_count, goasan_answers;

static void goasan_on_signal(int number, siginfo_t *info, void *context) {
	(void)number, (void)info;
	if (!goasan_call(OP_IN_RUNTIME, 0, 0, 0, 0)) {
#ifdef __x86_64__
		enum { COUNT = 16 };
		const word *registers = (const word *)((ucontext_t *)context)->uc_mcontext.gregs;
#else
		enum { COUNT = 31 };
		const word *registers = (const word *)((ucontext_t *)context)->uc_mcontext.regs;
#endif
		volatile word *saved = goasan_saved[__atomic_fetch_add(&goasan_saved_count, 1, __ATOMIC_RELAXED) % MAX_THREADS].registers;
		for (int i = 0; i < COUNT; i++)
			saved[i] = registers[i];
	}
	__atomic_fetch_add(&goasan_answers, 1, __ATOMIC_RELEASE);
}

void goasan_save_registers(void *unused) {
	(void)unused;
	struct sigaction action = {.sa_sigaction = goasan_on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
	int number = SIGRTMAX - 3, asked = 0;
	DIR *threads = opendir("/proc/self/task");
	if (!threads)
		return;
	sigaction(number, &action, NULL);
	for (struct dirent *entry; (entry = readdir(threads));) {
		long id = strtol(entry->d_name, NULL, 10);
		asked += id > 0 && id != syscall(SYS_gettid) && syscall(SYS_tgkill, getpid(), id, number) == 0;
	}
	closedir(threads);
	// A thread that blocks the signal never answers.
	for (int waits = 0; waits < 200 && __atomic_load_n(&goasan_answers, __ATOMIC_ACQUIRE) < asked; waits++)
		nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
}
