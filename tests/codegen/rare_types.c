// Passes and returns the rarer types between two compilers. Without CALLER, this is the other side.
#include <stdarg.h>

typedef _Float16 half;
typedef half pair __attribute__((vector_size(4)));
typedef half eight __attribute__((vector_size(16)));
typedef struct { half a, b, c; } three;
typedef struct { half a; float b; half c[3]; } mixed;
typedef struct { half a; char b; } tagged;

#define SHARED(EACH) \
    EACH(0, half, 1.5, x) EACH(1, _Complex _Float16, 2 + 3.0fi, __imag__ x) EACH(2, eight, ((eight){1, 2, 3, 4, 5, 6, 7, 8}), x[7]) \
    EACH(3, three, ((three){1, 2, 3}), x.c) EACH(4, mixed, ((mixed){1, 2, {3, 4, 5}}), x.c[2]) EACH(5, tagged, ((tagged){7, 2}), x.a)
#ifdef WITH_CLANG
typedef float float3 __attribute__((ext_vector_type(3)));
typedef short short3 __attribute__((ext_vector_type(3)));
#define TYPES(EACH) SHARED(EACH) \
    EACH(6, _BitInt(200), -((_BitInt(200))3 << 190), (x >> 190)) EACH(7, float3, ((float3){1, 2, 3}), x.z) EACH(8, short3, ((short3){1, 2, 3}), x.z) \
    EACH(9, __bf16, 2.5, x)
#else
// Here clang strays from the psABI.
#define TYPES(EACH) SHARED(EACH) EACH(6, pair, ((pair){1, 2}), x[1])
#endif


#define DECLARE(number, type, value, part) type last##number(int, type, type, type, type, type, type, type, type, double, type); \
    float listed##number(int, ...);
#define DEFINE(number, type, value, part) \
    type last##number(int which, type a, type b, type c, type d, type e, type f, type g, type h, double i, type j) { return which ? j : b; } \
    float listed##number(int count, ...) { \
        va_list list; \
        va_start(list, count); \
        float sum = 0; \
        while (count--) { type x = va_arg(list, type); sum += part; } \
        return sum; \
    }
#define CALL(number, type, value, part) { \
        static type zero; \
        type given = value, x = given; \
        float expected = part; \
        x = last##number(0, zero, given, zero, zero, zero, zero, zero, zero, 1, zero); \
        if (part != expected) return 10 + number; \
        x = last##number(1, zero, zero, zero, zero, zero, zero, zero, zero, 1, given); \
        if (part != expected) return 30 + number; \
        if (listed##number(10, x, x, x, x, x, x, x, x, x, x) != 10 * expected) return 50 + number; \
    }

#ifdef CALLER
TYPES(DECLARE)
int main(void) { TYPES(CALL) }
#else
TYPES(DEFINE)
#endif
