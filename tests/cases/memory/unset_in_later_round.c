// A loop's local does not keep its value from the round before.
// test: report
// flags: -fsanitize=memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <stdio.h>

int main(void) {
    for (int round = 0; round < 2; round++) {
        int limit;
        if (round < EITHER(1, 2)) limit = 3;
        switch (limit) { case 3: puts("three"); } // bug
    }
}
