// With _FORTIFY_SOURCE, a copy past the end of a known object stops the program.
// test: report
// flags: -O1 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
// report: buffer overflow detected
#include <string.h>

int main(void) {
    char name[8];
#ifdef FIXED
    const char *volatile text = "short";
#else
    const char *volatile text = "a little long";
#endif
    return strcpy(name, text)[0] != 's';
}
