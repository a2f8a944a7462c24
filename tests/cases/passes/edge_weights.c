// Hints become the weights of edges.
// test: output
// flags: -O2 -S -emit-llvm
void a(void), b(void), c(void), d(void);

// CHECK-LABEL: @branch(
// CHECK: br i1 {{.*}}, !prof ![[BRANCH:[0-9]+]]
void branch(int x) {
    if (__builtin_expect_with_probability(x, 1, 0.25)) a();
    b();
}

// CHECK-LABEL: @choice(
// CHECK: ], !prof ![[CHOICE:[0-9]+]]
void choice(long x) {
    switch (__builtin_expect(x, 7)) {
    case 5: a(); break;
    case 6: b(); break;
    case 7: c(); break;
    case 8: d(); break;
    }
}
// CHECK: ![[BRANCH]] = !{!"branch_weights", i32 268435457, i32 805306369}
// CHECK: ![[CHOICE]] = !{!"branch_weights", i32 1, i32 1, i32 1, i32 2000, i32 1}
