/* HWAddressSanitizer. */
#ifndef __SANCC_SANITIZER_HWASAN_INTERFACE_H
#define __SANCC_SANITIZER_HWASAN_INTERFACE_H
#include <sanitizer/common_interface_defs.h>

void __hwasan_enable_allocator_tagging(void);
void __hwasan_disable_allocator_tagging(void);
void __hwasan_tag_memory(const volatile void *, unsigned char, size_t);
void *__hwasan_tag_pointer(const volatile void *, unsigned char);
intptr_t __hwasan_test_shadow(const volatile void *, size_t);
void __hwasan_print_shadow(const volatile void *, size_t);
void __hwasan_handle_longjmp(const void *);
const char *__hwasan_default_options(void);

#endif
