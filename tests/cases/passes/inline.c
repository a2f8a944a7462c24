// Small callees are inlined, through pointers too, and constant arguments make a large one small.
// test: output
// flags: -O2 -S -emit-llvm -passes=cgscc(sroa,instcombine,simplifycfg,inline,sroa,instcombine,simplifycfg),globaldce
void unknown(int);
#define MUCH unknown(1), unknown(2), unknown(3), unknown(4), unknown(5), unknown(6), unknown(7), unknown(8), unknown(9)
static int twice(int x) { return 2 * x; }
static int apply(int (*f)(int), int x) { return f(x); }
void large(int x) { if (x) MUCH, MUCH; }
__attribute__((weak)) int replaceable(void) { return 1; }

// CHECK-LABEL: @through_pointer(
// CHECK-NEXT: bb0:
// CHECK-NEXT: ret i32 8
int through_pointer(void) { return apply(twice, 4); }

// CHECK-LABEL: @by_arguments(
// CHECK-NEXT: bb0:
// CHECK-NEXT: call void @large(i32 noundef %0)
// CHECK-NEXT: call {{.*}} @replaceable()
int by_arguments(int x) { large(0); large(x); return replaceable(); }
