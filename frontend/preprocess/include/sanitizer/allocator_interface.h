/* The sanitizers' allocator. */
#ifndef __SANCC_SANITIZER_ALLOCATOR_INTERFACE_H
#define __SANCC_SANITIZER_ALLOCATOR_INTERFACE_H
#include <stddef.h>

int __sanitizer_get_ownership(const volatile void *);
const void *__sanitizer_get_allocated_begin(const void *);
size_t __sanitizer_get_allocated_size(const volatile void *);
size_t __sanitizer_get_estimated_allocated_size(size_t);
size_t __sanitizer_get_current_allocated_bytes(void);
size_t __sanitizer_get_heap_size(void);
size_t __sanitizer_get_free_bytes(void);
size_t __sanitizer_get_unmapped_bytes(void);
void __sanitizer_purge_allocator(void);
void __sanitizer_malloc_hook(const volatile void *, size_t);
void __sanitizer_free_hook(const volatile void *);
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t), void (*)(const volatile void *));

#endif
