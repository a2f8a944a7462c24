// What the C library's fortified headers ask of clang: overloads that are chosen by their arguments' values, and that
// are handed their arguments' sizes.
// test: run
// flags: -Wall -Werror
#include "check.h"

#define OVERLOADED static __attribute__((overloadable, unused))
#define SIZED(kind) const __attribute__((pass_object_size(kind)))

static unsigned long member_room(char *SIZED(1) place) { return __builtin_object_size(place, 1); }
static unsigned long least_room(char *SIZED(3) place) { return __builtin_object_size(place, 3); }
static unsigned long handed_on(int before, char *SIZED(0) first, char *SIZED(1) second, int after) {
    return before * 1000 + member_room(first) * 100 + member_room(second) * 10 + after;
}
static unsigned long varying_room(void *const place __attribute__((pass_dynamic_object_size(0)))) {
    return __builtin_dynamic_object_size(place, 0);
}

int opens(const char *path, int flags, ...) { return 1; }
OVERLOADED int opens(const char *SIZED(1) path, int flags) __attribute__((diagnose_if(flags == 64, "needs a mode", "error"))) {
    return 2;
}
OVERLOADED int opens(const char *SIZED(1) path, int flags, unsigned mode) { return 3; }
int opens(const char *path, int flags, ...);

OVERLOADED int sign(int number) __attribute__((enable_if(number > 0, "positive")));
OVERLOADED int sign(int number) __attribute__((enable_if(number < 0, "negative"))) { return -1; }
OVERLOADED int sign(int other) __attribute__((enable_if(other > 0, "positive"))) { return 1; }
OVERLOADED int sign(int number) { return 0; }

typedef union { int *number; char *text; } __attribute__((transparent_union)) Either;
OVERLOADED int kind(Either either, int count) { return 'e'; }
OVERLOADED int kind(double number) { return 'd'; }
OVERLOADED int kind(long number) { return 'l'; }

int main(void) {
    struct { char first[5], second[3]; } record = {0};
    char *volatile unknown = record.first;
    CHECK(member_room(record.first) == 5 && member_room(record.second + 1) == 2 && member_room(unknown) == -1ul);
    CHECK(least_room(record.first) == 5 && least_room(unknown) == 0);
    CHECK(handed_on(1, record.first, record.first, 4) == 1854);

    volatile int six = 6;
    int length = six, varying[length], step = 0;
    CHECK(varying_room(varying) == 24 && varying_room(&varying[length - 2]) == 8);
    varying_room(&varying[step++]);
    CHECK(step == 1);

    int (*plain)(const char *, int, ...) = opens;
    CHECK(opens("x", 0) == 2 && opens("x", 64, 0600) == 3 && opens("x", 0, 0, 0) == 1);
    CHECK(plain("x", 0) == 1 && (&opens)("x", 0) == 1 && (opens)("x", length) == 2);
    CHECK(sign(3) == 1 && sign(-3) == -1 && sign(0) == 0 && sign(length) == 0);

    int (*of_long)(long) = kind, (*of_double)(double) = &kind;
    CHECK(kind(unknown, 1) == 'e' && of_long(0) == 'l' && of_double(0) == 'd' && ((int (*)(long))kind)(0) == 'l');
    return 0;
}
