// Rescanning, conditions and the operators that the output of -E must get right.
// test: output
// flags: -E -P
#define self self + 1
#define twice(x) x x
#define call twice
self call(self) call
// CHECK: self + 1 self + 1 self + 1 twice
#define log(format, ...) print(format, ##__VA_ARGS__)
#define suffix(name, ...) name##__VA_OPT__(_more) #__VA_OPT__(a __VA_ARGS__)
log(1) log(1, 2) suffix(x) suffix(x, y)
// CHECK: print(1) print(1, 2) x "" x_more "a y"
#define minus -
-minus 1
// CHECK: - - 1
#if -1 > 0u && (0 && 1 / 0) == 0 && 'a' == 97 && defined twice && __has_include(<stddef.h>) && !__has_builtin(nothing)
taken
#elif 1 / 0
#else
it's skipped
/*
#endif */
#endif
// CHECK: taken
#pragma push_macro("self")
#undef self
self __COUNTER__ __COUNTER__
#pragma pop_macro("self")
#line 500 "other.c"
self __LI\
NE__ __FILE__ _Pragma("pack(1)")
// CHECK: self 0 1
// CHECK: self + 1 500 "other.c"
// CHECK-NEXT: #pragma pack(1)
