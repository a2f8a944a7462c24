// Ranges, pairs, alternatives and register variables mean the same to sancc and, in its dump, to LLVM.
// test: run
#include <assert.h>

void put_serial(unsigned char byte) { __asm__ volatile("outb %0, %1" : : "a"(byte), "Nd"((unsigned short)0x3f8)); }
void put_high(unsigned char byte) { __asm__ volatile("outb %0, %1" : : "a"(byte), "Nd"((unsigned char)200)); }

// An immediate index would be taken modulo 32.
static inline void set_bit(unsigned *words, int index) {
    __asm__("btsl %1, %0" : "+m"(*words) : "Ir"(index) : "memory");
}

// Only the eight legacy registers can stand beside a high byte.
__attribute__((noinline)) unsigned second_byte(unsigned a, unsigned b, unsigned c, unsigned d, unsigned e) {
    unsigned byte;
    __asm__("movzbl %h1, %0" : "=R"(byte) : "Q"(a));
    __asm__ volatile("" : : "D"(a), "S"(b), "d"(c), "c"(d), "a"(e));
    return byte;
}

__attribute__((noinline)) long fourth_argument(long value) {
    register long r10 __asm__("r10") = value;
    long seen;
    __asm__ volatile("movq %%r10, %0" : "=a"(seen) : "r"((long)(void *)r10));
    return seen;
}

int main(int argc, char **argv) {
    unsigned words[2] = {0};
    set_bit(words, 40), set_bit(words, 3);
    __asm__("btsl %1, %0" : "+m"(*words) : "Ir"(41) : "memory");
    assert(words[0] == 8 && words[1] == 0x300);
    assert(second_byte(0x700, 0, 0, 0, 0) == 7 && fourth_argument(0x123456) == 0x123456);

    long value;
    __asm__("addq %2, %0" : "=r,r"(value) : "0,0"(40L), "r,m"(argc + 1L) : "cc");
    assert(value == 42);
    __asm__("movq %1, %0" : "=r"(value) : "i"((unsigned char)200));
    assert(value == -56);
    unsigned __int128 product;
    __asm__("mulq %2" : "=A"(product) : "a"(1ul << 63), "r"(4ul) : "cc");
    __asm__("incq %0" : "+r"(product));
    assert(product == ((unsigned __int128)2 << 64 | 1));
    double sum;
    __asm__("fadd %2, %0" : "=&t"(sum) : "0"(3.0 * argc), "f"(4.0));
    assert(sum == 7);

    long (*found)(long);
    __asm__("lea %P1(%%rip), %0" : "=r"(found) : "X"(fourth_argument));
    assert(found(5) == 5);
    // GCC numbers ax as 0 and dx as 1.
    __asm__("movl $5, %%eax; movl $2, %%edx; leaq (%%rax,%%rdx), %0" : "=&r"(value) : : "0", "1");
    __asm__ volatile("" : : : "rbx", "rbp", "r12", "memory");
    assert(value == 7);
}
