// Where the floating-point environment is in use, each operation sees the rounding mode, and raises its flags where the
// source has it and nowhere else.
// test: run
// flags: -w
#include "check.h"
#include <fenv.h>
#include <math.h>

// What is outside the pragma's block is as free as ever.
static int within_block(void) {
#pragma STDC FENV_ACCESS ON
    feclearexcept(FE_ALL_EXCEPT);
    (void)(1.0 / 0.0);
    return fetestexcept(FE_ALL_EXCEPT);
}

#pragma STDC FENV_ACCESS ON

#define FLAGS_OF(...) (feclearexcept(FE_ALL_EXCEPT), (void)(__VA_ARGS__), fetestexcept(FE_ALL_EXCEPT))

#define ROUNDS(type, ...) do { \
    fesetround(FE_DOWNWARD); \
    type low = __VA_ARGS__; \
    fesetround(FE_UPWARD); \
    type high = __VA_ARGS__; \
    fesetround(FE_TONEAREST); \
    CHECK(low < high && FLAGS_OF((type)(__VA_ARGS__)) == FE_INEXACT); \
} while (0)

#define EACH_OPERATION(type) do { \
    const type one = 1, nan = __builtin_nan(""), huge = 0x1p63; \
    ROUNDS(type, one / 3); \
    ROUNDS(type, (type)1 / (type)3); \
    ROUNDS(type, one + (type)0x1p-120); \
    CHECK(FLAGS_OF(-one / 0) == FE_DIVBYZERO && FLAGS_OF((type)0 / 0) == FE_INVALID && FLAGS_OF(one * 2 - 1) == 0); \
    CHECK(FLAGS_OF(nan < one) == FE_INVALID && FLAGS_OF(one >= nan) == FE_INVALID && FLAGS_OF(nan == one || !nan) == 0); \
    CHECK(FLAGS_OF(__builtin_isless(nan, one), __builtin_isgreaterequal(nan, one), __builtin_islessgreater(one, nan)) == 0); \
    CHECK(__builtin_isless(one, huge) && !__builtin_isless(nan, huge) && __builtin_islessgreater(huge, one)); \
    CHECK(FLAGS_OF(__builtin_isnan(nan), __builtin_isfinite(nan), __builtin_isinf(nan), __builtin_isnormal(nan)) == 0); \
    CHECK(__builtin_isnan(-nan) && !__builtin_isfinite(nan) && __builtin_isnormal(-one) && !__builtin_isinf(huge)); \
    CHECK(__builtin_fpclassify(0, 1, 2, 3, 4, one - 1) == 4 && __builtin_isinf_sign(-one / 0) == -1); \
    CHECK(FLAGS_OF((unsigned long)one, (unsigned long)huge, (type)(unsigned long)one, (type)(unsigned long)huge) == 0); \
    CHECK((unsigned long)(huge * (type)1.5) == 3ul << 62 && (unsigned long)one == 1); \
    CHECK(FLAGS_OF((long)huge) == FE_INVALID && FLAGS_OF((unsigned long)(huge * 2)) == FE_INVALID); \
} while (0)

typedef float Floats __attribute__((vector_size(16)));

static double third(double number) { return number / 3; }

// Neither may be worked out ahead of its test, or of its loop.
__attribute__((noinline)) double guarded(int is_safe, double divisor) { return is_safe ? 1 / divisor : 0; }
__attribute__((noinline)) double repeated(int count, double divisor) {
    double sum = 0;
    for (int index = 0; index < count; index++) sum += index > 5 ? 1 / divisor : 1;
    return sum;
}

// A static initializer is worked out in the default environment.
static const float tenth = 0.1, thirds = 1.0f / 3;

int main(void) {
    CHECK(within_block() == FE_DIVBYZERO);
    EACH_OPERATION(float);
    EACH_OPERATION(double);
    EACH_OPERATION(long double);
    EACH_OPERATION(__float128);
    ROUNDS(double, third(1));
    ROUNDS(float, 0.1);
    ROUNDS(float, 16777217);
    ROUNDS(double, 0xffffffffffffffff);
    ROUNDS(double, 0.1L);
    ROUNDS(float, ((Floats){1, 1, 1, 1} / 3)[2]);
    CHECK(FLAGS_OF((Floats){NAN} < (Floats){1}) == FE_INVALID && FLAGS_OF((Floats){NAN} == (Floats){1}) == 0);
    CHECK(FLAGS_OF(guarded(0, 0), repeated(3, 0)) == 0 && FLAGS_OF(guarded(1, 0)) == FE_DIVBYZERO);
    CHECK(FLAGS_OF(1.0 / 0.0 > 0 ? third(3) : 0) == FE_DIVBYZERO && FLAGS_OF(0x1p1023 * 2) & FE_OVERFLOW);
    fesetround(FE_DOWNWARD);
    CHECK(tenth == 0.1f && thirds == 0x1.555556p-2f);
    return 0;
}
