// Attributes and pragmas whose effect only a tool sees.
// test: output
// flags: -g -S -emit-llvm -O1
void use(void *);

static void large(void *place) {
    use(place), use(place), use(place), use(place), use(place), use(place), use(place), use(place);
}
void ordinary(void *place) { large(place), large(place); }

// CHECK-LABEL: @flat(
// CHECK-NOT: @large
// CHECK: ret void
__attribute__((flatten)) void flat(void *place) { large(place); }

// CHECK: @hidden(i32 noundef %0) #{{[0-9]+}} {
// CHECK-NOT: !dbg
// CHECK: ret void
__attribute__((nodebug)) void hidden(int number) { { int copy = number; use(&copy); } }

// CHECK-LABEL: @aligned_parameter(
// CHECK: alloca i32, align 64
void aligned_parameter(int number __attribute__((aligned(64)))) { use(&number); }

// CHECK-LABEL: @own_copy(
// CHECK-NOT: call
// CHECK: ret void
void own_copy(char *to, const char *from) { __builtin_memcpy_inline(to, from, 300), __builtin_memset_inline(to, 1, 299); }

// CHECK-LABEL: @own_length(
// CHECK: call i64 @strlen
unsigned long strlen(const char *);
__attribute__((no_builtin("strlen"))) unsigned long own_length(void) { return strlen("abc"); }

// CHECK: @unoptimized() [[OFF:#[0-9]+]]
// CHECK: @optimized() [[ON:#[0-9]+]]
// CHECK: attributes [[OFF]] = {{.*}} optnone
#pragma clang optimize off
void unoptimized(void) {}
#pragma clang optimize on
void optimized(void) {}
// CHECK-NOT: attributes [[ON]] = {{.*}} optnone
