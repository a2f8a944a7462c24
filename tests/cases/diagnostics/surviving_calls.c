// The `error` and `warning` attributes speak of the calls that optimization leaves, each once.
// test: diagnostics
// flags: -O2
__attribute__((error("too \"big\" for $1"))) void refused(void);
__attribute__((warning("a bit big"))) void discouraged(void);

static inline void check(int size) {
    if (size > 100) refused();
    if (size > 10) discouraged(); // warning: call to 'discouraged' declared with 'warning' attribute: a bit big
}

void small(void) { check(1); }
void middling(void) { check(11), check(12); }
void large(int is_large) {
    if (is_large) refused(); // error: call to 'refused' declared with 'error' attribute: too "big" for $1
#pragma GCC diagnostic ignored "-Wattribute-warning"
    discouraged();
}
