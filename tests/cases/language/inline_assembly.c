// The constraints, modifiers and forms of extended assembly.
// test: run
#include "check.h"

__asm__(".text\n.globl forty_two\nforty_two: movl $42, %eax\nret");
int forty_two(void);

static int is_zero(int value) {
    __asm__ goto("testl %0, %0\njz %l[zero]" : : "r"(value) : "cc" : zero);
    return 0;
zero:
    return 1;
}

int main(void) {
    unsigned long low, high, memory = 1;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "0"(1UL << 63), "rm"(6UL) : "cc");
    CHECK(low == 0 && high == 3);
    _Bool carried;
    __asm__("addq %[step], %[sum]" : [sum] "+m"(memory), "=@ccc"(carried) : [step] "i"(-1));
    CHECK(memory == 0 && carried);
    register long tenth __asm__("r10") = 0x1234;
    __asm__("movzbl %b1, %k0\naddq %%r10, %0" : "=&r"(low) : "r"(tenth));
    double real = 9;
    __asm__("{sqrtsd %0, %0|unused}" : "+x"(real));
    CHECK(low == 0x1268 && real == 3 && is_zero(0) && !is_zero(2) && forty_two() == 42);
    return 0;
}
