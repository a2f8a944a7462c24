// A callee stays within a local, but its scope has ended.
// test: report
// flags: -fsanitize=address
// report: stack-use-after-scope
#include "../planted.h"

__attribute__((noinline)) static int get(int *cell) {
    return *cell; // bug
}

int main(void) {
    int outer = 0, *kept = &outer;
    {
        int inner = 0;
        kept = EITHER(&inner, kept);
    }
    return get(kept);
}
