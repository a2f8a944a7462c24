// Locals become SSA values, whole or in parts, unless their address escapes.
// test: output
// flags: -O1 -S -emit-llvm -passes=sroa,instcombine,simplifycfg
struct point { int x; double y; char rest[8]; };
void take(void *);

// CHECK-LABEL: @loop(
// CHECK-NOT: alloca
// CHECK: phi i32
int loop(int n) { int sum = 0; while (n--) sum += n; return sum; }

// CHECK-LABEL: @copied(
// CHECK-NEXT: bb0:
// CHECK-NEXT: ret double %1
double copied(int x, double y) { struct point a = {x, y}, b = a, c = b; return c.y; }

// CHECK-LABEL: @punned(
// CHECK-NOT: alloca
// CHECK: lshr i64 {{.*}}, 32
int punned(double d) { union { double d; int half[2]; } u = {d}; return u.half[1]; }

// CHECK-LABEL: @through_pointer(
// CHECK-NEXT: bb0:
// CHECK-NEXT: ret i32 4
int through_pointer(void) { int x, *p = &x, **q = &p; **q = 4; return x; }

// CHECK-LABEL: @escapes(
// CHECK: alloca
int escapes(void) { int x = 1; take(&x); return x; }
