// Alignments that an argument lacks, values that the flags rule out, and associations that are never chosen.
// test: diagnostics
// flags: -ffast-math
#include <math.h>
typedef int __attribute__((aligned(2))) loose;
void take(int *), *allocate(int alignment) __attribute__((alloc_align(1)));

int calls(loose *pointer, int *firm, double real, const int fixed) {
    take(pointer); // warning: [-Walign-mismatch]
    take(firm);
    allocate(3); // warning: [-Wnon-power-of-two-alignment]
    allocate(4);
    if (isnan(real)) return 1; // warning: [-Wnan-infinity-disabled]
    if (isinf(real)) return 2; // warning: [-Wnan-infinity-disabled]
    if (real == INFINITY) return 3; // warning: [-Wnan-infinity-disabled]
    if (real == HUGE_VAL) return 4;
    real = NAN; // warning: [-Wnan-infinity-disabled]
    return _Generic(fixed,
        const int: 1, // warning: [-Wunreachable-code-generic-assoc]
        int[2]: 2, // warning: [-Wunreachable-code-generic-assoc]
        int: 3);
}
