// Attributes and inline definitions that decide which symbol a name means.
// test: run
// unit: -DFIRST
// unit: -DSECOND
#include "check.h"

#ifdef FIRST
int overridden(void) { return 2; }
int external(void) { return 3; }
int renamed(void) __asm__("other_name");
int renamed(void) { return 4; }
#else
__attribute__((weak)) int overridden(void) { return 1; }
__attribute__((weak)) int missing(void);
inline int external(void) { return 3; }
int other_name(void);
int value = 5, started;
extern int same_value __attribute__((alias("value")));
__attribute__((constructor(200))) static void second(void) { started *= 3; }
__attribute__((constructor(101))) static void first(void) { started += 2; }
__attribute__((section("entries"), used)) static const int entry = 6;
extern const int __start_entries[];
typedef union { int *number; char *text; } either __attribute__((transparent_union));
static int is_null(either pointer) { return !pointer.text; }
__attribute__((overloadable)) static int width(float number) { return 32 + (int)number; }
__attribute__((overloadable)) static int width(const char *text) { return text[0]; }

int main(void) {
    int (*volatile address)(void) = external;
    CHECK(overridden() == 2 && !missing && external() == 3 && address() == 3 && other_name() == 4);
    CHECK(same_value == 5 && started == 6 && __start_entries[0] == 6 && !is_null(&value) && is_null(0));
    CHECK(width(1) == 33 && width("A") == 65);
    return 0;
}
#endif
