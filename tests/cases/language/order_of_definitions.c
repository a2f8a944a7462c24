// Constructors, destructors and the variables of a named section come in the order of their definitions, whatever
// declared or used them first, and a `used` static local is there even if its block cannot be reached.
// test: run
#include "check.h"

_Noreturn void _exit(int);
void second(void), first(void), closes_first(void), closes_last(void);
extern const int fourth_entry;
extern const int __start_entries[], __stop_entries[];

static int trail;

__attribute__((constructor)) void first(void) { trail = trail * 10 + 1; }
__attribute__((constructor)) void second(void) { trail = trail * 10 + 2; }
__attribute__((destructor)) void closes_last(void) { _exit(trail != 123); }
__attribute__((destructor)) void closes_first(void) { trail = trail * 10 + 3; }

#define ENTRY __attribute__((used, section("entries")))

void one(void) { static const int entry ENTRY = 1; }
static const int second_entry ENTRY = 2;
void three(void) {
    exit(1);
    { static const int entry ENTRY = 3; }
}
const int fourth_entry ENTRY = 4;
int five(void) {
    return 0;
    return ({ static const int entry ENTRY = 5; 0; });
}

int main(void) {
    CHECK(trail == 12 && __stop_entries - __start_entries == 5);
    for (int index = 0; index < 5; index++) CHECK(__start_entries[index] == index + 1);
    return 1;
}
