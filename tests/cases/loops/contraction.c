// A product and a sum are rounded once only where a flag or a pragma allows it.
// test: output
// flags: -O2 -mfma -S -o -
// check: CHECK,APART,LATER_APART
// check: CHECK,FUSED,LATER_APART -ffp-contract=on
// check: CHECK,FUSED,LATER_FUSED -ffp-contract=fast
// check: CHECK,FUSED,LATER_FUSED -ffast-math
// check: CHECK,APART,LATER_APART -ffast-math -ffp-contract=off
// CHECK-LABEL: expression:
// APART: vmulsd
// FUSED: vfmadd
double expression(double a, double b, double c) { return a * b + c; }
// CHECK-LABEL: statements:
// LATER_APART: vmulsd
// LATER_FUSED: vfmadd
double statements(double a, double b, double c) { double product = a * b; return product + c; }
// CHECK-LABEL: forbidden:
// CHECK: vmulsd
double forbidden(double a, double b, double c) {
#pragma STDC FP_CONTRACT OFF
    return a * b + c;
}
#pragma clang fp contract(fast)
// CHECK-LABEL: allowed:
// CHECK: vfmsub
double allowed(double a, double b, double c) { return a * b - c; }
