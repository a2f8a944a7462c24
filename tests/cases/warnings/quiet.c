// Code that is odd on purpose, or that never runs, draws nothing.
// test: diagnostics
// flags: -Wall -Wextra -Werror
#include <assert.h>
#define ROUNDED(size) (size)
static const unsigned masks[] = {1, 2};

int odd(int number, long word) {
    int later, ignored;
    (void)ignored;
    for (int round = 0; round < 2; round++) {
        if (round) number += later;
        later = round;
    }
    number = ROUNDED(number);
    if (sizeof number > 4) number <<= 40;
    word += sizeof(int) == 8 ? 1 << 40 : 0;
    if (number != masks[0]) return word;
    assert(0);
}

_Noreturn void die(void);
struct handlers { void (*fail)(void) __attribute__((noreturn)); };
enum kind { ONLY, COUNT __attribute__((unused)) };

int through_pointer(struct handlers *handlers) { handlers->fail(); }
int in_argument(void) { odd((die(), 0), 0); }
int in_assertion(int number) { assert(number && 0); }
int assumed(void) { __builtin_assume(0); }
void spare_type(void) { typedef int guard __attribute__((unused)); guard held; }
int endless(int number) { while (number || 1) number++; }
int one_case(void) { switch (sizeof(int)) { case 4: return 1; case 8: return 1 << 40; } }
int spare_enumerator(enum kind kind) { switch (kind) { case ONLY: return 1; } }
int either_grouping(int a, int b) { return a || b && "why"; }

int never_reached(int number) {
    int unset, pair[2] = {0};
    while (0) number <<= 40;
    if (sizeof(int) == 4) return number;
    return pair[5] + number / 0 + unset;
}

_Static_assert(1.0, "any scalar will do");

__attribute__((deprecated)) int old;
__attribute__((deprecated)) int *older = &old;
__attribute__((unavailable)) int gone(void);
__attribute__((unavailable)) int also_gone(void) { return gone() + old; }

typedef void ending(void) __attribute__((noreturn));
ending stop;
int through_typedef(void) { stop(); }
void *__attribute__((noreturn)) after_star(void);
int through_declarator(void) { after_star(); }
int jumps_away(void **buffer) { __builtin_longjmp(buffer, 1); }

int only_measured(void);
static const int is_wide = 0;
int four[4];
__typeof__(four[9]) measured = sizeof only_measured();
int chosen_by_type(void) { return _Generic(four[9], int: 1) + __alignof__(four[9]) + __builtin_constant_p(four[9]); }
int passed_over(int number) { return is_wide ? number << 40 : is_wide && four[9]; }
int unset_passed_over(int number) { int unset; return number && 0 ? unset : 0; }
int only_asked_about(void) { int *unset, cast; (void)(unsigned)cast; return __builtin_object_size(unset, 0); }

void optional(void);
#pragma weak optional
void if_present(void) { if (optional) optional(); }

__attribute__((nonnull)) void needs_pointer(void *);
#define NOTHING 0
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnonnull"
#pragma GCC diagnostic ignored "-Wuninitialized"
int excused(void) { int unset; needs_pointer(NOTHING); return ROUNDED(unset); }
#pragma GCC diagnostic pop

__attribute__((naked)) void bare(int number) { __asm__("ret"); }
struct __attribute__((unused)) token { int value; };
void spare_record(void) { struct token held; }

enum shape { ROUND, SQUARE, OVAL __attribute__((deprecated)) };
void retired_enumerator(enum shape shape) { switch (shape) { case ROUND: case SQUARE: break; } }
void known_value(void) { const enum shape shape = ROUND; switch (shape) { case ROUND: break; } }
struct span { unsigned long length : 40; };
int narrow_field(struct span *span, long length) { return span->length == length; }

struct __attribute__((capability("mutex"))) lock { int word; } lock;
int shared __attribute__((guarded_by(lock)));

double with_plus(double value) {
    value = +value;
    return value;
}
