/* Aligned allocation. */
#ifndef __SANCC_MM_MALLOC_H
#define __SANCC_MM_MALLOC_H
#include <stdlib.h>

int posix_memalign(void **, size_t, size_t);

static __inline__ void *_mm_malloc(size_t __size, size_t __alignment) {
    void *__memory;
    if (__alignment < sizeof(void *)) __alignment = sizeof(void *);
    return posix_memalign(&__memory, __alignment, __size) ? 0 : __memory;
}

static __inline__ void _mm_free(void *__memory) { free(__memory); }

#endif
