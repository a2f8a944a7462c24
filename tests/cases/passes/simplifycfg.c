// Decided branches fold, straight lines merge, and a switch with one case is a branch.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,simplifycfg
void unknown(void);
_Noreturn void stop(void);

// CHECK-LABEL: @decided(
// CHECK-NEXT: bb0:
// CHECK-NEXT: ret i32 2
int decided(void) { int x = 0; if (x) return 1; goto end; end: return 2; }

// CHECK-LABEL: @one_case(
// CHECK: icmp eq i32 %0, 4
void one_case(int x) { switch (x) { case 4: unknown(); case 5: default: break; } }
