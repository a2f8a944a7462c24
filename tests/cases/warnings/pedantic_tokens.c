// Extensions in tokens and directives.
// test: diagnostics
// flags: -std=gnu99 -pedantic
#define inline __inline
#define register // warning: [-Wkeyword-macro]
#define NAMED(rest...) rest // warning: [-Wvariadic-macros]
#define FIRST(first, ...) first
#define LIST(first, ...) first, ##__VA_ARGS__ // warning: [-Wgnu-zero-variadic-macro-arguments]
#define FIXED(a) __VA_ARGS__ // warning: [-Wpedantic]
#define HAS(name) defined(name)
#ident "text" // warning: [-Wpedantic]
#if HAS(X) // warning: [-Wexpansion-to-defined]
#endif
#if (1, 0) // warning: [-Wpedantic]
#endif
int alone = FIRST(1); // warning: [-Wc23-extensions]
int both = FIRST(1, 2), list[] = { LIST(1, 2) };
int embedded = FIRST(1,
#undef X // warning: [-Wembedded-directive]
    2);
int price$; // warning: [-Wdollar-in-identifier-extension]
int bits = 0b101; // warning: [-Wc23-extensions]
int excused = __extension__ 0b101;
char escape = '\e'; // warning: [-Wpedantic]
char backslash[] = "\\e";
_Complex double unit = 1.0i; // warning: [-Wgnu-imaginary-constant]
typeof(bits) same; // warning: [-Wlanguage-extension-token]
__typeof__(bits) quiet;
int alignment = _Alignof(int); // warning: [-Wc11-extensions]
[[gnu::unused]] int marked; // warning: [-Wc23-extensions]
__thread static int late; // warning: [-Wpedantic]
enum { LAST, };
