/* MemorySanitizer. */
#ifndef __SANCC_SANITIZER_MSAN_INTERFACE_H
#define __SANCC_SANITIZER_MSAN_INTERFACE_H
#include <sanitizer/common_interface_defs.h>

void __msan_poison(const volatile void *, size_t);
void __msan_unpoison(const volatile void *, size_t);
void __msan_unpoison_string(const volatile char *);
void __msan_unpoison_param(size_t);
void __msan_partial_poison(const volatile void *, void *, size_t);
intptr_t __msan_test_shadow(const volatile void *, size_t);
void __msan_check_mem_is_initialized(const volatile void *, size_t);
void __msan_print_shadow(const volatile void *, size_t);
void __msan_dump_shadow(const volatile void *, size_t);
void __msan_copy_shadow(const volatile void *, const volatile void *, size_t);
void __msan_allocated_memory(const volatile void *, size_t);
void __msan_set_origin(const volatile void *, size_t, uint32_t);
uint32_t __msan_get_origin(const volatile void *);
int __msan_get_track_origins(void);
void __msan_set_expect_umr(int);
void __msan_set_keep_going(int);
void __msan_set_death_callback(void (*)(void));
void __msan_scoped_disable_interceptor_checks(void);
void __msan_scoped_enable_interceptor_checks(void);
void __msan_start_switch_fiber(const void *, size_t);
void __msan_finish_switch_fiber(const void **, size_t *);
const char *__msan_default_options(void);

#endif
