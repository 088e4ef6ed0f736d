// Start-up, and the way into Go.
#include "bridge.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

struct goasan_request {
	word op, args[6];
	word fp, stack_lo, stack_hi, goroutine, thread;
	word result;
	void (*callback)(void *);
	word misuse, go_only[6];
};

struct goasan_location {
	word pc;
	const char *module;
	word bias;
	const char *symbol;
};

struct goasan_services {
	void (*locate)(struct goasan_location *);
	struct goasan_globals **globals;
	void (*save_registers)(void *);
	void (*fault_handler)(void);
	int *use_fake_stack;
	word owns_malloc;
};

extern void (*goasan_door)(struct goasan_request *);
extern void crosscall2(void (*)(void *), void *, int, size_t);
extern size_t _cgo_wait_runtime_init_done(void);
extern void _cgo_release_context(size_t);

int goasan_ready;
THREAD_LOCAL struct goasan_thread goasan_self;

static inline __attribute__((always_inline)) word goasan_send(struct goasan_request *r) {
	r->fp = (word)__builtin_frame_address(0);
	int on_own_stack = goasan_self.stack_lo <= r->fp && r->fp < goasan_self.stack_hi;
	r->stack_lo = goasan_self.stack_lo;
	r->stack_hi = on_own_stack ? goasan_self.stack_hi : 0;
	r->thread = goasan_self.number;
	r->result = r->misuse = 0;
	r->callback = NULL;
	goasan_door(r);
	if (r->callback) {
		int saved = errno;
		size_t context = _cgo_wait_runtime_init_done();
		crosscall2(r->callback, r, 0, context);
		_cgo_release_context(context);
		errno = saved;
	}
	return r->result;
}

word goasan_call(enum goasan_operation op, word a, word b, word c, word d) {
	struct goasan_request r;
	r.op = op, r.args[0] = a, r.args[1] = b, r.args[2] = c, r.args[3] = d;
	return goasan_send(&r);
}

word goasan_call6(enum goasan_operation op, const word args[6]) {
	struct goasan_request r;
	r.op = op;
	for (int i = 0; i < 6; i++)
		r.args[i] = args[i];
	return goasan_send(&r);
}

static int goasan_find_module(struct dl_phdr_info *module, size_t size, void *data) {
	struct goasan_location *at = data;
	(void)size;
	for (int i = 0; i < module->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    at->pc - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
			at->module = module->dlpi_name[0] ? module->dlpi_name : "/proc/self/exe";
			at->bias = module->dlpi_addr;
			return 1;
		}
	}
	return 0;
}

static void goasan_locate(struct goasan_location *at) {
	dl_iterate_phdr(goasan_find_module, at);
#ifndef GOASAN_STATIC
	Dl_info info;
	if (dladdr((void *)at->pc, &info))
		at->symbol = info.dli_sname;
#endif
}

// The signal handler enters this as if the faulting instruction had called it.
#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
static void goasan_report_fault(void) {
	goasan_call(OP_FAULT, 0, 0, 0, 0);
	_exit(1);
}

#ifndef GOASAN_STATIC
void *goasan_next(const char *name) {
	void *found = dlsym(RTLD_NEXT, name);
	if (!found)
		dlerror();
	return found;
}
#endif

// Whichever comes first of malloc, an instrumented file and the constructor below calls this.
void goasan_init(void) {
	if (goasan_ready)
		return;
	struct goasan_services services = {
	    goasan_locate, &goasan_all_globals, goasan_save_registers, goasan_report_fault,
	    &__asan_option_detect_stack_use_after_return, goasan_owns_malloc(),
	};
	goasan_call(OP_INIT, (word)&services, 0, 0, 0);
	goasan_ready = 1;
}

static void goasan_before_fork(void) { goasan_call(OP_LOCK, 0, 0, 0, 0); }
static void goasan_after_fork(void) { goasan_call(OP_UNLOCK, 0, 0, 0, 0); }

__attribute__((constructor(101))) static void goasan_start(void) {
	goasan_init();
	goasan_adopt_thread();
	pthread_atfork(goasan_before_fork, goasan_after_fork, goasan_after_fork);
#ifndef GOASAN_LIBRARY
	static const char notice[] = "goasan: the program defines its own malloc, so its C heap is not checked\n";
	if (!goasan_owns_malloc())
		(void)!write(2, notice, sizeof notice - 1);
#endif
}
