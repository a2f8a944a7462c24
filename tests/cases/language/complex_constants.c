// Complex arithmetic in a static initializer keeps range, infinities and the signs of zeros, as at run time.
// test: run
#include "check.h"

#define MAKE __builtin_complex
#define INF __builtin_inf()
#define NAN __builtin_nan("")

static int same(double left, double right) {
    return left != left ? right != right : left == right && !__builtin_signbit(left) == !__builtin_signbit(right);
}

#define AGREES(left, operator, right) do { \
    static const _Complex double folded = (left) operator (right); \
    volatile __typeof__(left) first = left; \
    volatile __typeof__(right) second = right; \
    _Complex double computed = first operator second; \
    CHECK(same(__real__ folded, __real__ computed) && same(__imag__ folded, __imag__ computed)); \
} while (0)

int main(void) {
    AGREES(MAKE(1e20f, 1e20f), /, MAKE(2e20f, 2e20f));
    AGREES(MAKE(1e-200, 1e-200), /, MAKE(1e-200, 1e-200));
    AGREES(MAKE(0x1p1022, 0x1p1022), /, MAKE(0x1p1021, 0x1p1021));
    AGREES(MAKE(0x1p9000L, 0x1p9000L), /, MAKE(0x1p9001L, -0x1p9001L));
    AGREES(0x1p600, /, MAKE(0x1p600, 0x1p600));
    AGREES(MAKE(1.0, -2.0), /, MAKE(0.0, 0.0));
    AGREES(MAKE(INF, NAN), /, MAKE(1.0, 1.0));
    AGREES(MAKE(1.0, 2.0), /, MAKE(INF, INF));
    AGREES(MAKE(INF, NAN), *, MAKE(1.0, -1.0));
    AGREES(MAKE(2.0, 3.0), *, MAKE(INF, INF));
    AGREES(MAKE(INF, INF), *, MAKE(1.0, 0.0));
    AGREES(MAKE(1e300, NAN), *, MAKE(1e300, 1.0));
    AGREES(MAKE(1.0, -0.0), +, 2.0);
    AGREES(2.0, +, MAKE(1.0, -0.0));
    AGREES(2.0, -, MAKE(1.0, 0.0));
    AGREES(MAKE(1.0, -0.0), -, 2.0);
    return 0;
}
