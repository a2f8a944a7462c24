// Uses of deprecated types, members and enumerators.
// test: diagnostics
typedef int old_type __attribute__((deprecated));
struct members { int current, old __attribute__((deprecated)); };
struct __attribute__((deprecated)) old_tag;
enum __attribute__((deprecated)) { OLD };

old_type variable; // warning: [-Wdeprecated-declarations]
struct old_tag *pointer; // warning: [-Wdeprecated-declarations]
int value = OLD; // warning: [-Wdeprecated-declarations]
struct members designated = {.old = 1}; // warning: [-Wdeprecated-declarations]
struct members in_order = {1, 2}; // warning: [-Wdeprecated-declarations]
struct members current = {.current = 1};
old_type excused(old_type) __attribute__((deprecated));
old_type excused(old_type parameter) { return parameter; }
typedef int vector __attribute__((mode(V4SI))); // warning: [-Wdeprecated-attributes]
