// A field is read through a null pointer, and then not used.
// test: report
// flags: -fsanitize=memory
// report: SEGV
#include "../planted.h"

struct node { int key, value; };

int main(int argc, char **argv) {
    struct node *found = argc > EITHER(5, 0) ? (struct node *)argv : 0;
    int value = found->value; // bug
    (void)value;
}
