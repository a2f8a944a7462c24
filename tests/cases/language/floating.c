// Floating and complex arithmetic, and the classifying builtins.
// test: run
// flags: -lm
#include "check.h"
#include <float.h>
#include <tgmath.h>

static const double complex folded = (1.0 + 2.0 * I) * (3.0 - 1.0 * I);

int main(void) {
    volatile double zero = 0, tiny = DBL_TRUE_MIN;
    volatile long double extended = -1.0L / 3;
    volatile __float128 quad = 1;
    CHECK(isnan(zero / zero) && isinf(-1 / zero) && signbit(-zero) && signbit(extended) && !isnormal(tiny));
    CHECK(fpclassify(tiny) == FP_SUBNORMAL && fpclassify(extended) == FP_NORMAL && isunordered(NAN, zero));
    CHECK(extended != (double)extended && quad + 0x1p-100Q != quad && (unsigned long)(1e19 + zero) == 10000000000000000000UL);
    volatile float complex small = 1 + 2 * I;
    volatile long double complex large = 3 - I;
    CHECK(small * large == folded && folded == 5 + 5 * I && folded / small == large && ~small == conj(small));
    CHECK(small * small == -3 + 4 * I && __imag__(2 - small) == -2 && (int)large == 3 && !(small - small));
    _Complex int whole = 7 + 9i;
    whole /= 1 + 1i;
    __real__ whole += 1;
    CHECK(whole == 9 + 1i);
    CHECK(HAS_TYPE(sqrt(2), double) && HAS_TYPE(pow(1.0f, 2.0f), float) && HAS_TYPE(fabs(large), long double));
    return 0;
}
