// The patterns that optimized code is expected to use.
// test: output
// flags: -O2 -S
extern unsigned char counters[];
int callee(int);

// CHECK-LABEL: indexed:
// CHECK: addl 12(%rdi,%rsi,4), %e
int indexed(int *array, long index, int other) { return array[index + 3] + other; }

// CHECK-LABEL: bump:
// CHECK: incb own+5(%rip)
unsigned char own[8];
void bump(void) { own[5]++; }

// CHECK-LABEL: tenth:
// CHECK-NOT: div
// CHECK: shrq $35
unsigned tenth(unsigned number) { return number / 10; }

// CHECK-LABEL: larger:
// CHECK: cmov
long larger(long left, long right) { return left > right ? left : right; }

// CHECK-LABEL: flagged:
// CHECK: testb $4, 1(%rdi)
// CHECK: jmp callee@PLT
int flagged(int *flags) { return *flags & 0x400 ? callee(1) : callee(2) + 1; }

// CHECK-LABEL: cold_path:
// CHECK: retq
// CHECK: callq callee@PLT
void cold_path(int *pointer) {
    if (__builtin_expect(!pointer[1], 0)) pointer[2] = callee(0);
    *pointer = 1;
}

// CHECK-LABEL: imported:
// CHECK: counters@GOTPCREL(%rip)
void *imported(void) { return counters; }

// CHECK-LABEL: combined:
// CHECK: leaq 7(%rdi,%rsi,8), %rax
long combined(long base, long index) { return base + index * 8 + 7; }

// The loop is aligned, and its counter's decrement sets the flags for the branch.
// CHECK-LABEL: drain:
// CHECK: .p2align 4
// CHECK-NEXT: [[LOOP:.LL[0-9]+]]:
// CHECK: dec
// CHECK-NEXT: jne [[LOOP]]
void drain(volatile int *port, long count) {
    do *port = 0;
    while (--count);
}

// Each handler has its own indirect jump, and the state stays out of memory.
// CHECK-LABEL: dispatch:
// CHECK-NOT: (%rsp)
// CHECK-COUNT-3: jmpq *
// CHECK-NOT: (%rsp)
// CHECK: .size dispatch
long dispatch(const unsigned char *code, long state) {
    static const void *const handlers[] = {&&triple, &&flip, &&stop};
    goto *handlers[*code++];
triple: state *= 3; goto *handlers[*code++];
flip: state = ~state; goto *handlers[*code++];
stop: return state;
}
