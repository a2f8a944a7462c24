// The flags and the pragmas that make floating point strict, and how far each reaches.
// test: output
// flags: -O2 -S -emit-llvm
// check: CHECK,FREE
// check: CHECK,STRICT -frounding-math
// check: CHECK,STRICT -ftrapping-math
// check: CHECK,STRICT -ffp-model=strict

// CHECK-LABEL: @before(
// FREE: ret double 0xFFF0000000000000
// STRICT: call double @llvm.experimental.constrained.fdiv.f64({{.*}} metadata !"round.dynamic", metadata !"fpexcept.strict")
double before(void) { return -1 / 0.0; }

// CHECK-LABEL: @with_pragma(
// CHECK: constrained.fcmps.f64({{.*}} metadata !"olt",
int with_pragma(double left, double right) {
#pragma clang fp exceptions(strict)
    return left < right;
}

// CHECK-LABEL: @after(
// FREE: fptrunc double
// STRICT: constrained.fptrunc.f32.f64
float after(double number) { return number; }

#pragma STDC FENV_ACCESS ON
// CHECK-LABEL: @while_on(
// CHECK: constrained.fptosi.i32.f64
void while_on(double number) { (void)(int)number; }

#pragma STDC FENV_ACCESS OFF
// CHECK-LABEL: @while_off(
// FREE-NOT: fptosi
// CHECK: ret void
void while_off(double number) { (void)(int)number; }

// The sign of a zero sum depends on the rounding mode.
// CHECK-LABEL: @is_negative(
// STRICT: constrained.fsub.f64
int is_negative(void) { return __builtin_signbit(1.0 - 1.0) ? 3 : 4; }
