// Vectors of every width have the same operators.
// test: run
#include "check.h"

#define TEST(lane, count) do { \
    typedef lane vector __attribute__((vector_size(sizeof(lane) * count))); \
    volatile vector first = {6, -9}; \
    vector second = first * 2 + 3, mask = (vector)(first < second); \
    second[1] += 12; \
    CHECK(second[0] == 15 && second[1] == -3 && (-second / 3)[0] == -5 && mask[0] != 0 && mask[1] == 0); \
    CHECK(__builtin_shufflevector(first, second, 1, count)[1] == 15); \
} while (0)

typedef int ints __attribute__((vector_size(16)));
typedef double doubles __attribute__((vector_size(32)));

int main(void) {
    TEST(signed char, 2);
    TEST(signed char, 16);
    TEST(short, 4);
    TEST(int, 4);
    TEST(long, 2);
    TEST(float, 4);
    TEST(double, 8);
    volatile ints numbers = {1, -2, 3, 4};
    CHECK(__builtin_convertvector(numbers << numbers[0], doubles)[1] == -4 && (~numbers >> 1)[3] == -3);
    return 0;
}
