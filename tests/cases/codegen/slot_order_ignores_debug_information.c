// Locals that are first used out of their order get the same phis with `-g` as without.
// test: output
// flags: -O2 -S -emit-llvm -o -
// check: CHECK -g
// check: CHECK -g0
void use(long, int);

// CHECK: phi i64
// CHECK: phi i32
void count(int rounds) {
    long wide;
    int narrow;
    for (narrow = 0, wide = 1; narrow < rounds; narrow++, wide *= 3) use(wide, narrow);
}
