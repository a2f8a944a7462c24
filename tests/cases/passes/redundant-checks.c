// A check goes only by proof.
// test: output
// flags: -O2 -S -emit-llvm -fsanitize=address
void unknown(void);
static const int table[16] = {1};
static int pool[16];
static void set(int *cell) { *cell = 3; }

// CHECK-LABEL: @repeated(
// CHECK: __asan_load4
// CHECK-NOT: __asan_
// CHECK: ret
void repeated(int *cell) { *cell += 1; }

// CHECK-LABEL: @after_a_call(
// CHECK: __asan_store4
// CHECK: @unknown
// CHECK: __asan_store4
void after_a_call(int *cell) { *cell = 1, unknown(), *cell = 2; }

// CHECK-LABEL: @masked_index(
// CHECK-NOT: __asan_
// CHECK: ret
int masked_index(unsigned index) { return table[index & 15]; }

// CHECK-LABEL: @masked_index_into_what_may_be_poisoned(
// CHECK: __asan_store4
void masked_index_into_what_may_be_poisoned(unsigned index) { pool[index & 15] = 1; }

// CHECK-LABEL: @live_local(
// CHECK-NEXT: bb0:
// CHECK-NEXT: ret i32 3
int live_local(void) { int local; set(&local); return local; }
