// Each kind of trace reaches its callback with the right values, and the tables are registered in step.
// test: run
// flags: -fsanitize-coverage=trace-pc-guard,inline-8bit-counters,pc-table,trace-cmp,trace-div,trace-gep,indirect-calls
// flags: -fno-sanitize-link-runtime
#include <stdint.h>

#define CALLBACK __attribute__((no_sanitize("coverage"))) void

static volatile long guards, counters, addresses, guard_hits, constant, variable, cases, divisor, callee, offsets;
static char *volatile first_counter;

CALLBACK __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *end) { guards = end - start; }
CALLBACK __sanitizer_cov_8bit_counters_init(char *start, char *end) { counters = end - (first_counter = start); }
CALLBACK __sanitizer_cov_pcs_init(uintptr_t *start, uintptr_t *end) { addresses = (end - start) / 2; }
CALLBACK __sanitizer_cov_trace_pc_guard(uint32_t *guard) { guard_hits++; }
CALLBACK __sanitizer_cov_trace_const_cmp4(uint32_t first, uint32_t second) { constant = first, variable = second; }
CALLBACK __sanitizer_cov_trace_switch(uint64_t value, uint64_t *table) { cases = table[0] * 1000 + table[1] * 10 + table[2]; }
CALLBACK __sanitizer_cov_trace_div4(uint32_t value) { divisor = value; }
CALLBACK __sanitizer_cov_trace_gep(uintptr_t offset) { offsets++; }
CALLBACK __sanitizer_cov_trace_pc_indir(uintptr_t target) { callee = target; }

static void (*volatile hook)(void);
static volatile int sink, table[8];
static void nothing(void) {}

__attribute__((noinline)) void target(int x) {
    if (x == 1234) sink = 1;
    switch (x) {
    case 9: sink = 2; break;
    case 2: table[0] = 3; break;
    case 7: table[1] = 4; break;
    }
    sink = table[x] + 100 / x;
    hook();
}

__attribute__((no_sanitize("coverage"))) int main(void) {
    hook = nothing;
    sink = 5;
    target(sink);
    long total = 0;
    for (long i = 0; i < counters; i++) total += first_counter[i];
    if (guards < 5 || guards != counters || guards != addresses || total != guard_hits || total < 3) return 1;
    if (constant != 1234 || variable != 5 || cases != 3322 || divisor != 5 || offsets != 1) return 2;
    return callee != (long)nothing;
}
