// Inline assembly: constraints, modifiers, ties, clobbers, flag outputs, x87 operands, asm goto and top-level text.
// test: run
#include <assert.h>

__asm__(".macro double_it register\n add \\register, \\register\n.endm\n"
        ".text\n.globl from_top\n.type from_top, @function\nfrom_top: lea 1(%rdi), %eax; ret\n");
int from_top(int);
int table[4] = {1, 2, 3, 4};
static volatile long five = 5;

static int is_odd(long number) {
    __asm__ goto("test $1, %0; jnz %l[odd]" : : "r"(number) : "cc", "rax" : odd);
    return 0;
odd:
    return 1;
}

int main(void) {
    long a = five, b = five, c = five, result;
    __asm__("double_it %0" : "+r"(a));
    assert(a == 10 && from_top(1) == 2);
    __asm__("inc %0; add %3, %1; xchg %0, %2" : "+r"(a), "+&r"(b), "+r"(c) : "r"(five));
    assert(a == 5 && b == 10 && c == 11);
    __asm__("mov %1, %0; add %2, %0; add %1, %0" : "=&r"(result) : "r"(a), "r"(a));
    assert(result == 15);
    __asm__("xor %%ebx, %%ebx; xor %%ecx, %%ecx; lea %c2(%1), %0" : "=r"(result) : "r"(b), "i"(7) : "rbx", "rcx");
    assert(result == 17);

    unsigned long low, high;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "0"(-1ul), "rm"(a) : "cc");
    assert(low == -5ul && high == 4);
    unsigned short word = 0x1234;
    __asm__("xchg %b0, %h0" : "+Q"(word));
    assert(word == 0x3412);
    register long tenth __asm__("r10") = c;
    __asm__("mov %%r10, %0" : "=r"(result) : "r"(tenth));
    assert(result == 11);

    _Bool carried;
    __asm__("addl %2, %0" : "+m"(table[a - 3]), "=@ccc"(carried) : "ir"(-1));
    assert(carried && table[2] == 2);
    __asm__("1: dec %0; jnz 1b\n.pushsection .rodata\n.Lnumber%=: .long 99\n.popsection\nmov .Lnumber%=(%%rip), %k0" : "+r"(b));
    assert(b == 99);

    double root;
    __asm__("sqrtsd %1, %0" : "=x"(root) : "x"(a * 5.0));
    long double scaled;
    __asm__("fscale" : "=t"(scaled) : "0"((long double)a), "u"(3.0L));
    assert(root == 5 && scaled == 40 && is_odd(a) && !is_odd(a + 1));
}
