/* What all the sanitizers' runtimes offer. */
#ifndef __SANCC_SANITIZER_COMMON_INTERFACE_DEFS_H
#define __SANCC_SANITIZER_COMMON_INTERFACE_DEFS_H
#include <stddef.h>
#include <stdint.h>

void __sanitizer_set_report_path(const char *);
void __sanitizer_set_report_fd(void *);
void __sanitizer_set_death_callback(void (*)(void));
void __sanitizer_report_error_summary(const char *);
int __sanitizer_acquire_crash_state(void);
void __sanitizer_print_stack_trace(void);
void __sanitizer_print_memory_profile(size_t, size_t);
void __sanitizer_symbolize_pc(void *, const char *, char *, size_t);
void __sanitizer_symbolize_global(void *, const char *, char *, size_t);
int __sanitizer_get_module_and_offset_for_pc(void *, char *, size_t, void **);
void __sanitizer_annotate_contiguous_container(const void *, const void *, const void *, const void *);
int __sanitizer_verify_contiguous_container(const void *, const void *, const void *);
void __sanitizer_start_switch_fiber(void **, const void *, size_t);
void __sanitizer_finish_switch_fiber(void *, const void **, size_t *);
uint16_t __sanitizer_unaligned_load16(const void *);
void __sanitizer_unaligned_store16(void *, uint16_t);
uint32_t __sanitizer_unaligned_load32(const void *);
void __sanitizer_unaligned_store32(void *, uint32_t);
uint64_t __sanitizer_unaligned_load64(const void *);
void __sanitizer_unaligned_store64(void *, uint64_t);

#endif
