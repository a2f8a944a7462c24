// A local is read through a pointer after its block has ended.
// test: report
// flags: -fsanitize=address
// report: stack-use-after-scope
#include "../planted.h"

int main(void) {
    int outer = 0, *pointer;
    {
        int inner = 0;
        pointer = EITHER(&inner, &outer);
    }
    return *pointer; // bug
}
