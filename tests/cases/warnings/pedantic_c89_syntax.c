// Syntax that came with C99.
// test: diagnostics
// flags: -std=gnu89 -pedantic -Wno-gcc-compat -Wno-comment
#define REST(...) 1 // warning: [-Wvariadic-macros]
#define PAIR(a, b) a b
enum { LAST, }; // warning: [-Wc99-extensions]
int PAIR(, empty); // warning: [-Wc99-extensions]
double hexadecimal = 0x1p3; // warning: [-Wc99-extensions]
long wide = 1LL; // warning: [-Wlong-long]
char named[] = "\u00e9"; // warning: [-Wunicode]
void count(void) {
    for (int i = 0; i < 2; i++) {} // warning: [-Wc99-extensions]
}
