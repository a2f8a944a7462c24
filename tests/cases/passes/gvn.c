// Equal computations, decided comparisons and known memory are reused, as far as aliasing allows.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,gvn,instcombine,simplifycfg
// check: CHECK,STRICT
// check: CHECK,LOOSE -fno-strict-aliasing
struct pair { int first, second; };
struct other { int only; };
void unknown(void);

// CHECK-LABEL: @commuted(
// CHECK: ret i32 0
int commuted(int a, int b) { return (a * b) ^ (b * a); }

// CHECK-LABEL: @implied(
// CHECK-NOT: @unknown
// CHECK: ret
void implied(int a) { if (a < 10 && a > 20) unknown(); }

// CHECK-LABEL: @both_paths(
// CHECK-NOT: load
// CHECK: phi i32
int both_paths(struct pair *p, int c) { if (c) p->first = 1; else p->first = 2; p->second = 3; return p->first; }

// CHECK-LABEL: @by_type(
// STRICT: ret i32 1
// LOOSE: load
int by_type(struct pair *p, float *f, struct other *o) { p->first = 1; *f = 2; o->only = 3; return p->first; }

// CHECK-LABEL: @by_restrict(
// CHECK: ret i32 1
int by_restrict(int *restrict a, int *b) { *a = 1; *b = 2; return *a; }

// CHECK-LABEL: @by_escape(
// CHECK: ret i32 1
int by_escape(int i, int *p) { int a[4]; a[i] = 0; a[0] = 1; *p = 2; unknown(); return a[0]; }

// CHECK-LABEL: @may_alias(
// CHECK: load
int may_alias(int *a, char *b) { *a = 1; *b = 2; return *a; }
