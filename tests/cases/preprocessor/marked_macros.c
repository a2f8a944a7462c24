// test: diagnostics
#define OLD 1
#define FIXED 2
#pragma clang deprecated(OLD, "use " "NEW")
#pragma clang final(FIXED)
int a = OLD + FIXED; // warning: marked as deprecated: use NEW
#ifdef OLD // warning: marked as deprecated
#endif
#if defined OLD // warning: marked as deprecated
#endif
#undef FIXED // warning: should not be undefined
#define FIXED 2 // warning: should not be redefined
#pragma clang final(ABSENT) // error: no macro named 'ABSENT'
#pragma STDC FENV_ROUND FE_UPWARD // error: rounding direction is not supported
#pragma clang fp eval_method(extended) // error: is not supported
#pragma comment(linker, "/x") // warning: ignored
