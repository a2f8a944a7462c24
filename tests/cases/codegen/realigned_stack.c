// `force_align_arg_pointer` realigns a stack that the caller left misaligned, and arguments, variable arguments,
// variable arrays and unwinding all still work.
// test: run
#include "../language/check.h"
#include <stdarg.h>
#include <unwind.h>

#define REALIGNS __attribute__((force_align_arg_pointer, noinline, used))
typedef float Floats __attribute__((vector_size(16)));

int main(void);
static int reached_main;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *unused) {
    reached_main |= _Unwind_GetRegionStart(context) == (unsigned long)main;
    return _URC_NO_REASON;
}

__attribute__((noinline)) static void require_aligned(void *place) {
    volatile unsigned long own = (unsigned long)__builtin_frame_address(0), given = (unsigned long)place;
    CHECK(own % 16 == 0 && given % 16 == 0);
    reached_main = 0;
    _Unwind_Backtrace(visit, 0);
    CHECK(reached_main);
}

REALIGNS long leaf(long a, long b, long c, long d, long e, long f, long g) {
    volatile Floats numbers = {1, 2, 3, 4};
    return numbers[3] + g;
}

REALIGNS long with_arguments(long a, long b, long c, long d, long e, long f, long g, long h) {
    _Alignas(16) char cell[16];
    char varying[a];
    require_aligned(cell), require_aligned(varying);
    return f + g * h;
}

REALIGNS long with_list(long a, long b, long c, long d, long e, long f, long g, ...) {
    va_list list;
    va_start(list, g);
    long h = va_arg(list, long);
    va_end(list);
    require_aligned(0);
    return g - h;
}

// Calls its argument with 1 to 8, and the stack 8 bytes off.
long misaligned(void *function);
__asm__(".text\n.globl misaligned\nmisaligned: .cfi_startproc\n mov %rdi, %r10\n"
        "push $8\n.cfi_adjust_cfa_offset 8\n push $7\n.cfi_adjust_cfa_offset 8\n"
        "mov $1, %edi; mov $2, %esi; mov $3, %edx; mov $4, %ecx; mov $5, %r8d; mov $6, %r9d; mov $8, %eax\n"
        "call *%r10\n add $16, %rsp\n.cfi_adjust_cfa_offset -16\n ret\n.cfi_endproc");

int main(void) {
    CHECK(misaligned(leaf) == 11 && misaligned(with_arguments) == 62 && misaligned(with_list) == -1);
    CHECK(with_arguments(1, 2, 3, 4, 5, 6, 7, 8) == 62);
    return 0;
}
