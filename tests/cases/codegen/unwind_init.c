// __builtin_unwind_init puts all six preserved registers on the stack, rbp included, where a garbage collector finds them.
// test: run
enum { MARK = 0x5eed0000 };

static unsigned found;

__attribute__((noinline, no_sanitize("address"))) static void scan(unsigned long *top) {
    volatile unsigned long here = 0;
    for (volatile unsigned long *word = &here; word < top; word++)
        if (*word - MARK < 6) found |= 1 << (*word - MARK);
}

__attribute__((noinline)) void collect(unsigned long *top) {
    __builtin_unwind_init();
    scan(top);
    __asm__ volatile("");
}

// Calls `collect` with a mark in each preserved register, and nowhere else.
void mutator(void);
__asm__(".text\nmutator: push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
        "mov $0x5eed0000, %ebx; mov $0x5eed0001, %ebp; mov $0x5eed0002, %r12d\n"
        "mov $0x5eed0003, %r13d; mov $0x5eed0004, %r14d; mov $0x5eed0005, %r15d\n"
        "mov %rsp, %rdi; call collect\n"
        "pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret");

int main(void) {
    mutator();
    return found != 63;
}
