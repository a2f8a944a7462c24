// An initialized flexible array member holds every element that its initializer reaches, however little of the last
// one is set, and has the size that gcc gives it.
// test: run
// flags: -w
#include "check.h"

struct entry { const char *name; long id; };
struct table { long tag; struct entry rows[]; };
struct names { int count; char rows[][8]; };
struct text { int length; char mark; char bytes[]; };
struct numbers { int count; short values[]; };
struct flags { int count; struct { unsigned low : 3, high : 29; long rest; } rows[]; };

struct table ends_empty = {1, {{"a", 1}, {"b", 2}, {}}};
struct table ends_partly = {2, {{"c", 3}, {0}}};
struct table elided = {3, "d", 4, 0};
struct table designated = {.rows[2].name = "e", .rows[0].id = 5};
struct table ranged = {.rows = {[1 ... 3] = {}}};
struct table none = {4, {}};
struct names short_string = {2, {"seven!!", "a"}};
struct text in_padding = {3, 'x', "ab"};
struct text replaced = {.bytes = "longer", .bytes = "a"};
struct numbers plain = {9, {1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0}};
struct flags bits = {1, {{.low = 1}}};
_Thread_local struct table per_thread = {5, {{"f", 6}, {}}};
struct table last = {6, {{"g", 7}, {0}}};

#define EXTRA(object) (__builtin_object_size(&object, 0) - sizeof object)

__attribute__((noinline)) int count(const struct table *table) {
    int rows = 0;
    while (table->rows[rows].name) rows++;
    return rows;
}

int main(void) {
    static struct table local = {7, {{"h", 8}, {}}};
    CHECK(count(&ends_empty) == 2 && count(&ends_partly) == 1 && count(&elided) == 1);
    CHECK(count(&per_thread) == 1 && count(&local) == 1);
    CHECK(EXTRA(ends_empty) == 48 && EXTRA(ends_partly) == 32 && EXTRA(elided) == 32 && EXTRA(designated) == 48);
    CHECK(EXTRA(ranged) == 64 && EXTRA(none) == 0 && EXTRA(short_string) == 16 && EXTRA(in_padding) == 3);
    CHECK(EXTRA(plain) == 40 && EXTRA(bits) == 16 && EXTRA(per_thread) == 32 && EXTRA(local) == 32);
    CHECK(replaced.bytes[1] == 0 && replaced.bytes[2] == 0);
    return 0;
}
