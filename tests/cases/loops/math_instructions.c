// The library is called only for what has no instruction, or to set errno.
// test: output
// flags: -O2 -S -o -
// check: CHECK,ERRNO,OLD
// check: CHECK,PLAIN,NEW -fno-math-errno -msse4.1
double sqrt(double), floor(double), fmin(double, double);
// CHECK-LABEL: root:
// CHECK: sqrtsd
// ERRNO: sqrt@PLT
// PLAIN-NOT: sqrt@PLT
double root(double x) { return sqrt(x); }
// CHECK-LABEL: down:
// OLD: floor@PLT
// NEW: roundsd
double down(double x) { return floor(x); }
// CHECK-LABEL: least:
// CHECK-NOT: fmin@PLT
// CHECK: minsd
double least(double x, double y) { return fmin(x, y); }
