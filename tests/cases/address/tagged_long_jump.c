// The runtime's _setjmp fills the buffer in its own way, which glibc's _longjmp cannot read.
// test: run
// flags: -fsanitize=hwaddress -fsanitize-hwaddress-experimental-aliasing
#include <setjmp.h>

int main(void) {
    jmp_buf handler;
    if (_setjmp(handler) == 7) return 0;
    _longjmp(handler, 7);
}
