// Accesses that C needs and that clang removes, so these are checked in the IR and not by running a dump.
// test: output
// flags: -O2 -S -emit-llvm
#include <setjmp.h>

// In allocated memory, a store of another type may overwrite the value.
// CHECK-LABEL: @restored(
// CHECK: store float
// CHECK: store i32
void restored(int *block, float *view) { int old = *block; *view = 1.5f; *block = old; }

// What a restrict pointer points to is no local, so it keeps its latest value through a longjmp.
// CHECK-LABEL: @across_longjmp(
// CHECK: setjmp
// CHECK: load i32
void leave(void);
int across_longjmp(int *restrict cell, jmp_buf resume) {
    *cell = 1;
    if (setjmp(resume)) return *cell;
    *cell = 2;
    leave();
    return 0;
}

// A pointer that equals a constant is still the pointer.
// CHECK-LABEL: @known_address(
// CHECK: store i32 2, ptr %0
int known_address(int *restrict cell) { *cell = 1; if (cell == (int *)4096) *cell = 2; return *cell; }
