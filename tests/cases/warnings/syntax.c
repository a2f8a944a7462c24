// What the parser warns of by default.
// test: diagnostics
const const int twice; // warning: [-Wduplicate-decl-specifier]
int *volatile volatile pointer; // warning: [-Wduplicate-decl-specifier]
extern extern int outside; // warning: [-Wduplicate-decl-specifier]
unsigned unsigned natural; // warning: [-Wduplicate-decl-specifier]
const long long *const fine;
struct pair { int first, second }; // warning: lacks its ';'
struct pair old = { first: 1 }; // warning: [-Wgnu-designator]
int bare[2] = { [1] 2 }; // warning: [-Wgnu-designator]
int usual[2] = { [1] = 2 };
_Static_assert(1); // warning: [-Wc23-extensions]
int aligned = _Alignof(old); // warning: [-Wgnu-alignof-expression]
int as_gnu = __alignof__(old);
#define BLOCK { 1; }
#define WHOLE ({ 1; })
#define SAME(text) text
int labels(int which) {
    switch (which) {
    case 1:
        int one = WHOLE + SAME(({ 1; })); // warning: [-Wc23-extensions]
        return one;
    case 2:
    case 3:;
        int two = ( // warning: [-Wcompound-token-split-by-macro]
            BLOCK); // warning: [-Wcompound-token-split-by-macro]
        return two;
    default:
    } // warning: [-Wc23-extensions]
    return 0;
}
