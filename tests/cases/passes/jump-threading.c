// A way into a block that decides its test goes straight on.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,jump-threading,sroa,instcombine,simplifycfg
void first(void), second(void);

// CHECK-LABEL: @flag(
// CHECK: call void @first()
// CHECK-NEXT: call void @second()
void flag(int x) { int seen = 0; if (x) { first(); seen = 1; } if (seen) second(); }
