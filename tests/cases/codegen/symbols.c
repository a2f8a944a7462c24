// Weak, common and indirect symbols, aliases, named sections, and the order of constructors.
// test: run
// flags: -fcommon -ffunction-sections -fdata-sections
// unit: -DFIRST
// unit: -DSECOND -fPIC
#include <assert.h>

int tentative;
#ifdef FIRST
__attribute__((weak)) int overridden(void) { return 1; }
__attribute__((section("registry"), used)) static const int first_entry = 20;
extern const int __start_registry[], __stop_registry[];
extern int absent(void) __attribute__((weak)), absent_data __attribute__((weak)), chosen(void), other_name;
static int order;
__attribute__((constructor)) static void last(void) { order = order * 10 + 3; }
__attribute__((constructor(1000))) static void middle(void) { order = order * 10 + 2; }
__attribute__((constructor(200))) static void first(void) { order = order * 10 + 1; }

int main(void) {
    int (*volatile pointer)(void) = chosen;
    tentative = 5;
    assert(overridden() == 5 && !absent && !&absent_data && order == 123 && chosen() == 8 && pointer() == 8);
    assert(__stop_registry - __start_registry == 2 && __start_registry[0] + __start_registry[1] == 42 && other_name == 9);
}
#else
int overridden(void) { return tentative; }
__attribute__((section("registry"), used)) static const int second_entry = 22;
static int original = 9;
extern int other_name __attribute__((alias("original")));
static int implementation(void) { return original - 1; }
static int (*resolve(void))(void) { return implementation; }
int chosen(void) __attribute__((ifunc("resolve")));
#endif
