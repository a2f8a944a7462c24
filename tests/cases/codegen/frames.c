// Over-aligned locals and arguments, dynamic allocation, shared slots, copies of each size, probes, and unwinding.
// test: run
// flags: -fstack-clash-protection -fstack-protector-strong -fcf-protection=full
#include <assert.h>
#include <execinfo.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#define KEEP __attribute__((noinline))
struct large { long words[20]; };
struct aligned { _Alignas(64) long word; };

KEEP static uintptr_t address_of(void *pointer) { __asm__ volatile("" : "+r"(pointer) : : "memory"); return (uintptr_t)pointer; }
KEEP static int depth(void) { void *frames[64]; return backtrace(frames, 64); }

KEEP long by_value(int first, struct large object, long double real, ...) {
    va_list list;
    va_start(list, real);
    long total = first + object.words[19] + (long)real;
    for (int index = 0; index < 10; index++) total += va_arg(list, int), total += (long)va_arg(list, double);
    va_end(list);
    return total;
}

KEEP long misalignment(long double before, struct aligned object) { return address_of(&object) % 64 + object.word; }

KEEP static int dynamic(int count, int outer_depth) {
    _Alignas(128) char fixed[3] = {1, 2, 3};
    struct large object = {.words[19] = 100};
    for (int round = 0; round < 3; round++) {
        _Alignas(64) char varying[count];
        char *more = __builtin_alloca(count);
        memset(varying, 7, count), memset(more, 9, count);
        assert(by_value(1, object, 10, 1, 1., 2, 2., 3, 3., 4, 4., 5, 5., 6, 6., 7, 7., 8, 8., 9, 9., 10, 10.) == 221);
        assert(address_of(fixed) % 128 == 0 && address_of(more) % 16 == 0 && address_of(varying) % 64 == 0);
        assert(varying[0] == 7 && varying[count - 1] == 7 && more[0] == 9 && depth() == outer_depth + 1);
    }
    return fixed[2];
}

KEEP static int large(int which, int outer_depth) {
    int outer[50000];
    outer[0] = outer[49999] = which, address_of(outer);
    for (int round = 0; round < 2; round++) {
        if (round == which) { char one[300]; memset((void *)address_of(one), 1, 300); }
        int between = round + 40;
        address_of(&between);
        { long other[100]; memset((void *)address_of(other), 2, 800); }
        assert(between == round + 40);
    }
    return outer[0] + outer[49999] + depth() - outer_depth;
}

#define COPY(size) \
    for (int index = 0; index < 200; index++) from[index] = index, to[index] = 0; \
    address_of(from), address_of(to), memcpy(to + 1, from + 3, size), memmove(from + 2, from, size); \
    address_of(from), address_of(to); \
    for (int index = 0; index < size; index++) assert(to[index + 1] == index + 3 && from[index + 2] == index); \
    memset(to + 1, 0xab, size), address_of(to); \
    assert(to[0] == 0 && to[size + 1] == 0 && to[1] == 0xab && to[size] == 0xab && from[size + 2] == size + 2);

int main(void) {
    assert(dynamic(1, depth()) == 3 && dynamic(20000, depth()) == 3 && large(1, depth()) == 3);
    assert(misalignment(0, (struct aligned){7}) == 7);
    unsigned char from[200], to[200];
    COPY(1) COPY(3) COPY(7) COPY(8) COPY(11) COPY(15) COPY(17) COPY(21) COPY(31) COPY(63) COPY(128) COPY(129)
}
