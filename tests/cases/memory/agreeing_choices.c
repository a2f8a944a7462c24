// The bits on which both arms of a choice agree are initialized, whatever the condition is.
// test: run
// flags: -fsanitize=memory
#include <sanitizer/msan_interface.h>

int main(void) {
    int unset, known = 0;
    __msan_poison(&unset, sizeof unset);
    int choice = unset ? 6 : 7;
    if (choice & 2) known++;
    return known != 1;
}
