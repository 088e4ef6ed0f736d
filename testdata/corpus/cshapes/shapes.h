#include <stddef.h>
#ifdef __cplusplus
extern "C" {
#endif
void cxx_mismatch(int bug);
int cxx_use_after_delete(int bug);
int cxx_vector_overflow(int bug);
int cxx_throw_through_frames(void);
int cxx_out_of_memory(void);

int c_unaligned_load(int bug);
int c_vector_load(int bug);
int c_struct_copy(int bug);
void c_printf_freed(int bug);
int c_use_after_munmap(int bug);
int c_fork_and_allocate(void);
int c_signal_jump(void);
int c_allocator_contract(void);
void c_hold_in_register(void);
int c_thread_exits_deep(void);
int c_poison_interface(int bug);
int c_dlopen(void);
void c_churn(void **slots, int count, int rounds);
#ifdef __cplusplus
}
#endif
