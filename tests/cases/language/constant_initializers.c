// What clang takes for a constant in the initializer of a static object: searches of strings, literals and vectors.
// test: run
#include "check.h"

typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(4)));

static const char name[8] = "dir/ab";
static int orders[] = {__builtin_memcmp("a\0b", "a\0c", 3), __builtin_strncmp("a\0b", "a\0c", 3), __builtin_strcmp("\xff", "a"),
                       __builtin_bcmp("ab", "ac", 1), __builtin_strlen(name + 1), __builtin_wcslen(L"abc"),
                       __builtin_wcscmp(L"a", L"b"), __builtin_wmemcmp(L"b", L"a", 1)};
static const void *found[] = {__builtin_strchr(name, '/') + 1, __builtin_strchr(name, 0), __builtin_strchr("a\0b", 'b'),
                              __builtin_char_memchr("a\0b", 'b' + 256, 3), __builtin_memchr("abc", 'c', 2), __builtin_wcschr(L"ab", 'b')};

static const ints base = {1, -2, 3, 4};
static ints sum = base * 2 + (ints){10, 20} - 1, truths = base > 1, bits = ~(base << 1) ^ -base;
static floats halves = __builtin_convertvector(base, floats) / 2, same = (floats)(base & 0);
static ints picked = __builtin_shufflevector(base, base + 10, 7, 0, 1, 1);
static int packed = (int)((bytes){255, 1} + 2), lane = (base + base)[1], total = __builtin_reduce_add(base);

int main(void) {
    CHECK(orders[0] < 0 && !orders[1] && orders[2] > 0 && !orders[3] && orders[4] == 5 && orders[5] == 3);
    CHECK(orders[6] < 0 && orders[7] > 0);
    CHECK(found[0] == name + 4 && found[1] == name + 6 && !found[2] && *(char *)found[3] == 'b' && !found[4]);
    CHECK(*(int *)found[5] == 'b');
    CHECK(sum[0] == 11 && sum[1] == 15 && sum[3] == 7 && truths[1] == 0 && truths[2] == -1 && bits[0] == 2);
    CHECK(halves[1] == -1 && same[0] == 0 && picked[0] == 14 && picked[3] == -2);
    CHECK(packed == 0x02020301 && lane == -4 && total == 6);

    static struct pair { int a, b; } pair = {(int){1} + 1, (struct pair){3, 4}.b};
    static ints local = (ints){1, 2} + (ints){3};
    CHECK(pair.a == 2 && pair.b == 4 && local[0] == 4 && local[1] == 2);
}
