// An attribute or a pragma applies to what its place says, and from the start of the file.
// test: run
#include "check.h"

void absent(void);
static int has_absent(void) { return __builtin_expect(absent != 0, 0); }
#pragma weak absent

// These return a pointer to a function that does not return.
typedef void ending(int);
static void(__attribute__((noreturn)) * before_star(void))(int) { return exit; }
static void (*__attribute__((noreturn)) after_star(void))(int) { return exit; }
static ending *__attribute__((noreturn)) after_typedef(void) { return exit; }

int main(void) {
    CHECK(!has_absent());
    CHECK(before_star() == exit && after_star() == exit && after_typedef() == exit);
}
