/* The vector types, and the patterns that the intrinsics are made from. */
#ifndef __SANCC_SIMD_H
#define __SANCC_SIMD_H

typedef float __m128 __attribute__((__vector_size__(16), __may_alias__));
typedef __m128 __m128_u __attribute__((__aligned__(1)));
typedef double __m128d __attribute__((__vector_size__(16), __may_alias__));
typedef __m128d __m128d_u __attribute__((__aligned__(1)));
typedef long long __m128i __attribute__((__vector_size__(16), __may_alias__));
typedef __m128i __m128i_u __attribute__((__aligned__(1)));
typedef long long __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef char __v8qi __attribute__((__vector_size__(8)));
typedef short __v4hi __attribute__((__vector_size__(8)));
typedef int __v2si __attribute__((__vector_size__(8)));
typedef char __v16qi __attribute__((__vector_size__(16)));
typedef signed char __v16qs __attribute__((__vector_size__(16)));
typedef unsigned char __v16qu __attribute__((__vector_size__(16)));
typedef short __v8hi __attribute__((__vector_size__(16)));
typedef unsigned short __v8hu __attribute__((__vector_size__(16)));
typedef int __v4si __attribute__((__vector_size__(16)));
typedef unsigned __v4su __attribute__((__vector_size__(16)));
typedef long long __v2di __attribute__((__vector_size__(16)));
typedef unsigned long long __v2du __attribute__((__vector_size__(16)));
typedef float __v4sf __attribute__((__vector_size__(16)));
typedef double __v2df __attribute__((__vector_size__(16)));
typedef float __float_u __attribute__((__aligned__(1), __may_alias__));
typedef double __double_u __attribute__((__aligned__(1), __may_alias__));
typedef short __short_u __attribute__((__aligned__(1), __may_alias__));
typedef int __int_u __attribute__((__aligned__(1), __may_alias__));
typedef long long __long_u __attribute__((__aligned__(1), __may_alias__));

#define __SIMD static __inline__ __attribute__((__always_inline__, __nodebug__))

/* The compiler has a table of the intrinsics that are single instructions. This makes an extension's rows known. */
#define __SIMD_ROWS(extension) enum { __sancc_rows_##extension };

/* Each of these defines a function. */
#define __SIMD_OPERATOR(name, type, lanes, operator) \
    __SIMD type name(type __a, type __b) { return (type)((lanes)__a operator (lanes)__b); }
/* An MMX intrinsic works in the low half of an SSE register, so that none disturbs the x87 state. */
#define __SIMD_HALF(name, whole) \
    __SIMD __m64 name(__m64 __a, __m64 __b) { return (__m64){whole((__m128i){__a[0]}, (__m128i){__b[0]})[0]}; }
/* For one that makes its result of both operands' lanes in turn. */
#define __SIMD_HALF_JOINED(name, whole) __SIMD __m64 name(__m64 __a, __m64 __b) { \
    __m128i __both = {__a[0], __b[0]}; return (__m64){whole(__both, __both)[0]}; }

/* These are expressions, since a constant operand makes for a better instruction. */
#define __simd_shift(by_vector, by_constant, a, count) __extension__({ \
    __m128i __operand = (a); \
    __builtin_choose_expr(__builtin_constant_p(count), by_constant(__operand, count), \
                          by_vector(__operand, _mm_cvtsi32_si128(count))); })
#define __simd_extract(lanes, a, index) (((lanes)(a))[(index) & (16 / sizeof ((lanes){0})[0] - 1)])
#define __simd_insert(lanes, a, value, index) __extension__({ \
    lanes __lanes = (lanes)(a); \
    __lanes[(index) & (16 / sizeof __lanes[0] - 1)] = (value); \
    (__m128i)__lanes; })

#endif
