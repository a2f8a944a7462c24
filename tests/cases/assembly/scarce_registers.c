// Operands that may be in memory go there when the clobbers leave too few registers.
// test: run

int main(int argc, char **argv) {
    long a, b, c, d, e = 50, f, g;
    __asm__("movq %7, %%rax; movq %%rax, %0; incq %%rax; movq %%rax, %1; incq %%rax; movq %%rax, %2\n"
            "movq %8, %%rax; movq %%rax, %3; addq %%rax, %4; addq %%rax, %5; movq %%rax, %6"
            : "=&g"(a), "=&g"(b), "=&rm"(c), "=&g"(d), "+g"(e), "=&g"(f), "=g"(g)
            : "rm"(argc + 9L), "g"((long)argc * 7), "5"(100L)
            : "rax", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "cc");
    __asm__("addq %4, %0; addq %5, %0" : "+a"(g) : "b"(a), "c"(b), "d"(c), "Qm"(a), "Sm"(b) : "rsi");
    return a != 10 || b != 11 || c != 12 || d != 7 || e != 57 || f != 107 || g != 28;
}
