// A switch's likely case is tested before the search.
// test: output
// flags: -O2 -S
void a(void), b(void), c(void), d(void);

// CHECK-LABEL: choice:
// CHECK-NOT: {{cmp|jmp}}
// CHECK: cmpq $7, %rdi
// CHECK-NEXT: {{je|jne}}
void choice(long x) {
    switch (__builtin_expect(x, 7)) {
    case 5: a(); break;
    case 6: b(); break;
    case 7: c(); break;
    case 8: d(); break;
    }
}
