// What an inline function with external linkage may not hold.
// test: diagnostics
// flags: -Wstatic-in-inline
static int private;
inline int shared(void) {
    static int calls; // warning: [-Wstatic-local-in-inline]
    static const int limit = 3;
    return calls + limit + private; // warning: [-Wstatic-in-inline]
}
static inline int own(void) {
    static int calls;
    return calls + private;
}
extern inline int emitted(void) {
    static int calls;
    return calls;
}
