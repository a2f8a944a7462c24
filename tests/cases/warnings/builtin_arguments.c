// Arguments that builtins take, but that are probably wrong.
// test: diagnostics
// flags: -Wframe-address -Walloca
#include <stdarg.h>
void not_last(int first, int second, ...) {
    va_list list;
    va_start(list, first); // warning: [-Wvarargs]
    va_start(list, second);
    (void)va_arg(list, char); // warning: [-Wvarargs]
    (void)va_arg(list, int);
    va_end(list);
}
void promoted(char last, ...) {
    va_list list;
    va_start(list, last); // warning: [-Wvarargs]
    va_end(list);
}
int pure(void) __attribute__((pure));
void *others(int *pointer, int value) {
    __atomic_store_n(pointer, 1, __ATOMIC_ACQUIRE); // warning: [-Watomic-memory-ordering]
    __atomic_store_n(pointer, 1, __ATOMIC_RELEASE);
    value = __atomic_load_n(pointer, __ATOMIC_RELEASE); // warning: [-Watomic-memory-ordering]
    __atomic_compare_exchange_n(pointer, &value, 1, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQ_REL); // warning: [-Watomic-memory-ordering]
    __atomic_compare_exchange_n(pointer, &value, 1, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    __sync_fetch_and_nand(pointer, 1); // warning: [-Wsync-fetch-and-nand-semantics-changed]
    __builtin_assume(value++); // warning: [-Wassume]
    __builtin_assume(value > pure());
    pointer = __builtin_alloca(4); // warning: [-Walloca]
    pointer = __builtin_alloca_with_align(4, __alignof__(long)); // warning: [-Walloca-with-align-alignof] // warning: [-Walloca]
    pointer = __builtin_assume_aligned(pointer, 1L << 33); // warning: [-Wbuiltin-assume-aligned-alignment]
    pointer = __builtin_frame_address(0);
    return __builtin_return_address(1); // warning: [-Wframe-address]
}
