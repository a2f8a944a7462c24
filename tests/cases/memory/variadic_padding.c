// The shadows of arguments on the stack are padded as the arguments are.
// test: run
// flags: -fsanitize=memory
#include <assert.h>
#include <sanitizer/msan_interface.h>
#include <stdarg.h>

typedef struct { long words[3]; } Plain;
typedef struct { _Alignas(32) long words[4]; } Aligned;

#define FIRST_UNSET(type) ({ type next = va_arg(list, type); __msan_test_shadow(&next, sizeof next); })

static void receive(Plain named, ...) {
    va_list list;
    va_start(list, named);
    assert(FIRST_UNSET(Plain) == -1);
    assert(FIRST_UNSET(Aligned) == 24);
    assert(FIRST_UNSET(Plain) == -1);
    va_end(list);
}

int main(void) {
    Aligned partly = {0};
    __msan_poison(&partly.words[3], 8);
    receive((Plain){0}, (Plain){0}, partly, (Plain){0});
}
