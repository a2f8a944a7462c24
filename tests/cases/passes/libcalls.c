// Library calls on constants fold, and small ones become operations.
// test: output
// flags: -O2 -S -emit-llvm -passes=sroa,instcombine,simplifycfg,libcalls,instcombine
unsigned long strlen(const char *);
int memcmp(const void *, const void *, unsigned long);

// CHECK-LABEL: @length(
// CHECK: ret i64 3
long length(void) { const char *text = "word"; return strlen(text + 1); }

// CHECK-LABEL: @equal(
// CHECK-NOT: call
// CHECK: icmp eq i32
int equal(char *a, char *b) { return memcmp(a, b, 4) == 0; }
