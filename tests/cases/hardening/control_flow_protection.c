// -fcf-protection marks each place that an indirect branch may reach, and says so in a note.
// test: output
// flags: -O2 -S -fcf-protection
#if __CET__ != 3
#error
#endif

// CHECK-LABEL: visible:
// CHECK: endbr64
int visible(void) { return 1; }

// CHECK-LABEL: twice:
// CHECK: call{{.*}}_setjmp
// CHECK-NEXT: endbr64
int _setjmp(void *);
int twice(void *buffer) { return _setjmp(buffer) + 1; }

// CHECK-LABEL: leaves:
// CHECK: endbr64
// CHECK: jmp
// CHECK: endbr64
int leaves(void) { __asm__ goto("jmp %l0" :::: out); return 1; out: return 2; }

// CHECK-LABEL: bare:
// CHECK: endbr64
__attribute__((naked)) void bare(void) { __asm__("ret"); }

// CHECK: .note.gnu.property
