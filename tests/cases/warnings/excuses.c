// Macros, pragmas and types that excuse what would otherwise draw a warning.
// test: diagnostics
// flags: -Wall -Wextra -Wconversion -Wunreachable-code
#include <assert.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#define LOW 0
#define HIGH 2
#define EACH(i) for (int i = 0; i < 3; i++)
struct named { char name[4]; };
void (*handler)(void) __attribute__((noreturn));
extern __typeof__(abort) stop;
int test(void), tag = 'abcd';

void asserted(struct named *named) { assert(named->name != NULL); }
int through_star(void) { (*handler)(); }
int through_typeof(void) { stop(); }
int through_choice(int choice) { (choice ? exit : _Exit)(1); }
int after_comma(void) { while (test(), 1) {} }
void never_ends(void) { for (;;) if (test()) never_ends(); }
void configured(int number) { if (number > HIGH && number < LOW) test(); }
unsigned chosen(unsigned number) { return _Generic(number, int: test() + (int)number, unsigned: number); }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat"
void unchecked(void) { printf("%s %s", "a"); printf("%y"); printf("100%"); }
#pragma GCC diagnostic pop

uintptr_t not_excused(void *raw, int number, va_list list) {
    unsigned count = va_arg(list, int); // warning: [-Wsign-conversion]
    printf("%s", raw); // warning: [-Wformat]
    number =- 1; // warning: '-=' may be meant
    EACH(i); // warning: [-Wempty-body]
        count++;
    return count ? 0 : (uintptr_t)&number; // warning: [-Wreturn-stack-address]
}
