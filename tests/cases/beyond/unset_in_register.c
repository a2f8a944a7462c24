// A variable that never is in memory keeps its name, through a result too.
// test: report
// flags: -fsanitize=address,memory
// report: use-of-uninitialized-value
// report: allocation of 'found'
#include "../planted.h"
__attribute__((noinline)) static int search(int wanted) {
    int found EITHER(, = 0), other;
    if (wanted > 0) other = 0;
    for (int index = 5; index < 9; index++)
        if (index == wanted) found = index;
    return found + other;
}

int main(int argc, char **argv) {
    if (search(argc)) return 1; // bug
}
