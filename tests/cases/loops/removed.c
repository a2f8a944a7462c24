// Loops that become a formula, a call or an instruction.
// test: output
// flags: -O2 -S -emit-llvm -o -
// CHECK-LABEL: @triangle(
// CHECK: mul
unsigned triangle(unsigned n) { unsigned sum = 0; for (unsigned i = 0; i < n; i++) sum += i; return sum; }
// CHECK-LABEL: @unused(
// CHECK-NOT: br
// CHECK: ret void
void unused(const int *a, int n) { int sum = 0; for (int i = 0; i < n; i++) sum += a[i]; }
// CHECK-LABEL: @cleared(
// CHECK: @llvm.memset
void cleared(long *a, int n) { for (int i = 0; i < n; i++) a[i] = 0; }
// CHECK-LABEL: @copied(
// CHECK: @llvm.memcpy
void copied(short *restrict a, const short *restrict b, long n) { while (n--) *a++ = *b++; }
// CHECK-LABEL: @ones(
// CHECK: @llvm.ctpop
__attribute__((target("popcnt"))) int ones(unsigned x) { int count = 0; for (; x; x &= x - 1) count++; return count; }
// CHECK-LABEL: @word(
// CHECK-NOT: load i8
// CHECK: load i32
// CHECK: @llvm.bswap
unsigned word(const unsigned char *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
// CHECK-LABEL: @adjacent(
// CHECK: store <2 x double>
void adjacent(double *restrict a, const double *b) { a[0] = b[0] * b[2]; a[1] = b[1] * b[3]; }
