// A local gets a redzone unless every callee that it reaches is known, stays within it, and does not keep it.
// test: output
// flags: -O2 -fsanitize=address -S -emit-llvm
#define APART __attribute__((noinline))

char *kept;
APART static void set_second(char *cells) { cells[1] = 1; }
APART static void set_fourth(char *cells) { set_second(cells + 2); }
APART static void set_previous(char *cells) { cells[-1] = 1; }
APART static void keep(char *cells) { kept = cells; }
APART __attribute__((weak)) void replaceable(char *cells) { cells[0] = 1; }

// CHECK-LABEL: @within(
// CHECK-NOT: __asan_stack_malloc
char within(void) { char cells[4]; set_fourth(cells); set_previous(cells + 1); return cells[3]; }

// CHECK-LABEL: @past_the_end(
// CHECK: __asan_stack_malloc
char past_the_end(void) { char cells[4]; set_fourth(cells + 1); return cells[3]; }

// CHECK-LABEL: @before_the_start(
// CHECK: __asan_stack_malloc
char before_the_start(void) { char cells[4]; set_previous(cells); return cells[3]; }

// CHECK-LABEL: @at_an_unknown_index(
// CHECK: __asan_stack_malloc
char at_an_unknown_index(int i) { char cells[4]; set_second(cells + i); return cells[3]; }

// CHECK-LABEL: @escaping(
// CHECK: __asan_stack_malloc
char escaping(void) { char cells[4]; keep(cells); return cells[3]; }

// CHECK-LABEL: @to_a_weak_callee(
// CHECK: __asan_stack_malloc
char to_a_weak_callee(void) { char cells[4]; replaceable(cells); return cells[3]; }
