// Arrays live on the second stack, which returns, loops over a VLA and longjmp all leave balanced.
// test: run
// flags: -fsanitize=safe-stack
#include <setjmp.h>
#include <string.h>

extern __thread void *__safestack_unsafe_stack_ptr;
static jmp_buf resume;

__attribute__((noinline)) static int is_unsafe(char *address) {
    // An array that no access can overrun would stay where it is.
    volatile int unknown = 0;
    address[unknown] = 0;
    return address >= (char *)__safestack_unsafe_stack_ptr && address < (char *)__safestack_unsafe_stack_ptr + 4096;
}

__attribute__((noinline)) static int use_arrays(int length, int leaves) {
    char fixed[64];
    int found = is_unsafe(fixed);
    for (int round = 0; round < 100; round++) {
        char varying[length];
        memset(varying, 1, length);
        found &= is_unsafe(varying) && is_unsafe(fixed);
    }
    if (leaves) longjmp(resume, 1);
    return found;
}

int main(void) {
    void *volatile before = *(void *volatile *)&__safestack_unsafe_stack_ptr;
    if (!use_arrays(100, 0)) return 1;
    if (!setjmp(resume)) use_arrays(100, 1);
    return before != *(void *volatile *)&__safestack_unsafe_stack_ptr;
}
