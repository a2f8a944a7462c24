// What expressions and statements may do only as an extension.
// test: diagnostics
// flags: -pedantic
#define TEN "0123456789"
#define HUNDRED TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN
#define THOUSAND HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED
#define BLOCK ({ 1; })
union either { int number; } either;
struct whole { int number; } whole;
const char *outside = __func__; // warning: [-Wpredefined-identifier-outside-function]
int sink, printf(const char *, ...);
void act(void);

void extensions(void *raw, int *pointer, char **list) {
    const char **fixed = list; // warning: [-Wincompatible-pointer-types-discards-qualifiers]
    const char *lengthy = THOUSAND THOUSAND THOUSAND THOUSAND THOUSAND; // warning: [-Woverlength-strings]
    raw = act; // warning: [-Wpedantic]
    raw = __extension__ (void *)act;
    sink = raw == act; // warning: [-Wpedantic]
    sink = pointer > 0; // warning: [-Wpedantic]
    sink = pointer > 1; // warning: between pointer and integer
    sink = sizeof(void); // warning: [-Wpointer-arith]
    sink = _Alignof(sink); // warning: [-Wgnu-alignof-expression]
    sink = BLOCK; // warning: [-Wgnu-statement-expression-from-macro-expansion]
    sink = 2.0i != 0; // warning: [-Wgnu-imaginary-constant]
    sink = 1e-999 != 0; // warning: [-Wliteral-range]
    sink = 'abcde'; // warning: [-Wmultichar] // warning: too long
    either = (union either)1; // warning: [-Wgnu-union-cast]
    whole = (struct whole)whole; // warning: [-Wpedantic]
    sink ? act() : sink++; // warning: [-Wpedantic]
    printf("%p", pointer); // warning: [-Wformat-pedantic]
    return act(); // warning: [-Wpedantic]
}
