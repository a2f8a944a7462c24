// _Float16 and __bf16: each conversion rounds once, in the mode that holds, and raises its flags.
// test: run
// flags: -lm
#include "check.h"
#include <fenv.h>

#define BITS(value) __builtin_bit_cast(unsigned short, value)

// Just beside the middle between two neighbours, a second rounding would go the wrong way.
#define NEIGHBOURS(half, wide, infinity, nudge) \
    for (unsigned short bits = 0; bits < infinity - 1; bits += bits < 1100 || bits > infinity - 50 ? 1 : 37) { \
        wide low = __builtin_bit_cast(half, bits), high = __builtin_bit_cast(half, (unsigned short)(bits + 1)); \
        wide middle = low / 2 + high / 2; \
        CHECK(low < high && BITS((half)low) == bits && BITS((half)-low) == (bits | 0x8000) && BITS((half)middle) == bits + bits % 2); \
        CHECK(BITS((half)(middle - middle * nudge)) == bits && BITS((half)(middle + middle * nudge)) == bits + 1); \
    }

static void environment(void) {
#pragma STDC FENV_ACCESS ON
    volatile double third = 1.0 / 4 + 1.0 / 16 + 0x1p-20, huge = 1e39, tiny = 0x1p-26, exact = 0x1p-24;
    volatile _Float16 half;
    volatile __bf16 brain;
#define RAISES(flags, ...) (feclearexcept(FE_ALL_EXCEPT), (__VA_ARGS__), fetestexcept(FE_ALL_EXCEPT) == (flags))
    CHECK(RAISES(0, half = exact) && RAISES(0, exact = half) && RAISES(FE_INEXACT, half = third) && half == 0.3125);
    CHECK(RAISES(FE_INEXACT | FE_UNDERFLOW, half = tiny) && RAISES(FE_INEXACT | FE_OVERFLOW, brain = huge));
    fesetround(FE_UPWARD);
    CHECK(BITS((_Float16)third) == 0x3501 && BITS((_Float16)-third) == 0xb500 && BITS((_Float16)tiny) == 1);
    CHECK(BITS((_Float16)huge) == 0x7c00 && BITS((_Float16)-huge) == 0xfbff && BITS((__bf16)-huge) == 0xff7f);
    fesetround(FE_DOWNWARD);
    CHECK(BITS((__bf16)-third) == 0xbea1 && BITS((_Float16)tiny) == 0 && BITS((_Float16)(tiny * 0)) == 0);
    fesetround(FE_TONEAREST);
}

static _Float16 sum(int count, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, count);
    _Float16 total = 0;
    while (count--) total += __builtin_va_arg(list, _Float16);
    return total;
}

int main(void) {
    NEIGHBOURS(_Float16, float, 0x7c00, 0x1p-22f)
    NEIGHBOURS(_Float16, double, 0x7c00, 0x1p-50)
    NEIGHBOURS(_Float16, long double, 0x7c00, 0x1p-62L)
    NEIGHBOURS(__bf16, double, 0x7f80, 0x1p-50)
    NEIGHBOURS(__bf16, __float128, 0x7f80, 0x1p-110)
    environment();

    volatile int middle = 0x1010000;
    volatile __int128 wide = (__int128)0x101 << 118;
    CHECK((__bf16)(middle + 1) == 0x1020000 && (__bf16)middle == 0x1000000 && (__bf16)(-(long)middle * (1l << 38) - 1) == -0x102p54);
    CHECK((__bf16)(wide + 1) == 0x102p118 && (__bf16)wide == 0x100p118 && (__bf16)(-wide - 1) == -0x102p118);
    volatile _Float16 most = __FLT16_MAX__, zero = -0.0f16, nan = __builtin_nanf16(""), two = 2;
    CHECK(most + most - most == most && __builtin_isinf((_Float16)(most + 16)) && (int)most == 65504 && (float)(_Float16)middle > 1e38);
    CHECK(!zero && !(_Bool)zero && nan && nan != nan && __builtin_isnan((double)nan) && __builtin_isnan((__bf16)nan));
    CHECK(__builtin_sqrtf16(two * 8) == 4 && __builtin_copysignf16(two, zero) == -2 && __builtin_fmaf16(two, two, two) == 6);
    CHECK(HAS_TYPE(two * 2, _Float16) && HAS_TYPE(two * 2.0f, float) && HAS_TYPE(two + (__bf16)1, _Float16));
    CHECK(sum(10, two, two, two, two, two, two, two, two, two, 0.5f16) == 18.5 && __builtin_elementwise_max(nan, two) == 2);
    volatile _Complex _Float16 z = 300 + 400.0f16i;
    CHECK(z * z / z == z && ~z == 300 - 400.0f16i && sizeof z == 4);
    _Atomic _Float16 shared = 1;
    __fp16 stored = 2049;
    CHECK((shared += two) == 3 && __c11_atomic_fetch_sub(&shared, 1, 5) == 3 && shared == 2 && HAS_TYPE(+stored, float) && stored == 2048);
}
