// `asm goto` sets its outputs on every way out, and leaves the registers that it borrows as they were.
// test: run
#include <assert.h>

static volatile long seven = 7;

__attribute__((noinline)) static long classify(long number, long kept) {
    long doubled, counter = kept;
    int low = number;
    _Bool is_zero;
    __asm__ goto("lea (%[in], %[in]), %[doubled]; inc %[counter]; shr $1, %[low]; jc %l[odd]; jz %l[zero]"
                 : [doubled] "=&r"(doubled), [counter] "+r"(counter), [low] "+a"(low), "=@ccz"(is_zero)
                 : [in] "r"(number)
                 : "cc"
                 : odd, zero);
    return doubled * 1000 + counter * 100 + low * 10 + is_zero + kept + (number >> 32);
odd:
    return -(doubled * 1000 + counter * 100 + low * 10 + is_zero);
zero:
    return counter + is_zero;
}

int main(void) {
    assert(classify(4, seven) == 8827 && classify(1, seven) == -2801 && classify(0, seven) == 9);
    assert(classify(1l << 32 | 4, 0) == (2l << 32) * 1000 + 8121);
    double sum = 0;
    int rounds = seven;
again:
    __asm__ goto("addsd %2, %0; dec %1; jnz %l5" : "+x"(sum), "+r"(rounds) : "x"(1.5) : : again);
    assert(sum == 10.5 && rounds == 0);

    long cells[3] = {0, seven}, *volatile escaped = cells, *walker = escaped, copy;
    __asm__ goto("add $8, %0; mov %2, %1" : "+&r"(walker), "=&r"(copy) : "m"(walker[1]) : "cc" : moved);
moved:
    assert(copy == 7 && walker == cells + 1);

    int bits;
    __asm__("mov $1|4, %0" : "=r"(bits));
    assert(bits == 5);
}
