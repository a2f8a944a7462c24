// With traps there is no runtime, and a failed check is an illegal instruction.
// test: report
// flags: -fsanitize=undefined -fsanitize-trap=undefined
// status: 132
#include "../planted.h"

int main(int argc, char **argv) {
    int most = 2147483647 - EITHER(0, 1);
    most += argc;
}
