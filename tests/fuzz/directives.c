// A seed for the preprocessor's fuzzer, with what the test cases use little.
#define F(a, ...) #a a ## __VA_OPT__(, x ## __VA_ARGS__) _Pragma("pack(push, 2)") , ## __VA_ARGS__
#define H <stddef.h>
#include H
#if __has_include(H) && __has_builtin(x) || __has_attribute(cold) ? 'a' << 3 : L'\x41' / 0x2u % -1 + defined F
#elifdef F
#elif __has_embed("a" limit(1) prefix(1,) if_empty(0)) + __has_c_attribute(gnu::cold) + __has_feature(c_atomic)
#endif
#line 40 "b\n.c"
# 7 "c.h" 1 3
#pragma push_macro("F")
#undef F
#pragma pop_macro("F")
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wundef"
#pragma GCC visibility push(hidden)
#pragma weak a = b
#pragma message("m")
#warning w
F(u8"\u00e9", 1'0e+1, __LINE__ __FILE__ __COUNTER__ __DATE__) %:%: ??= \u00e9 \
#embed "a" limit(2) suffix(,0)
