// In C23, a tag may be defined again with the same contents, and such types are compatible across scopes.
// test: run
// flags: -std=c23 -Werror
#include "check.h"

#define PAIR(T) struct pair_##T { T first, second; }
#define LIST struct list { struct list *next; union { int number; float ratio; }; unsigned flag : 1; }

static PAIR(int) swapped(PAIR(int) pair) { return (PAIR(int)){pair.second, pair.first}; }
static int length(LIST *list) { return list ? 1 + length(list->next) : 0; }
static long total(PAIR(long) *pair);
static long total(PAIR(long) *pair) { return pair->first + pair->second; }

enum color { RED, GREEN = RED + 2, BLUE };
enum color { BLUE = 3, RED = 0, GREEN = RED + 2 };
typedef union either { int a; char b[3]; } either;
typedef union either { int a; char b[3]; } either;
static int shade(enum color *color) { return *color; }

__attribute__((noinline)) static int overlaps(PAIR(int) *outer, void *same) {
    PAIR(int) *inner = same;
    outer->first = 1;
    inner->first = 2;
    return outer->first;
}

int main(void) {
    PAIR(int) pair = {1, 2};
    pair = swapped(pair);
    CHECK(pair.first == 2 && (pair.first ? swapped(pair) : pair).first == 1 && overlaps(&pair, &pair) == 2);
    PAIR(int) copies[] = {swapped(pair)};
    CHECK(copies[0].second == 2 && HAS_TYPE(swapped(pair), PAIR(int)));
    LIST last = {}, first = {&last};
    PAIR(long) wide = {3, 4};
    CHECK(length(&first) == 2 && total(&wide) == 7);
    enum color { RED, GREEN = 2, BLUE } color = BLUE;
    CHECK(shade(&color) == 3);
    {
        struct pair_int { int first, other; };
        CHECK(!HAS_TYPE(pair, struct pair_int) && !__builtin_types_compatible_p(struct { int a; }, struct { int a; }));
    }
}
