// What nothing uses or needs, and what is used but never defined.
// test: diagnostics
// flags: -Wunused -Wunused-parameter
static void only_declared(void); // warning: [-Wunused-function]
static void declared_first(void);
static void declared_first(void) {} // warning: [-Wunused-function]
static inline void spare_inline(void) {} // warning: [-Wunused-function]
static int recursive(int depth) { return depth ? recursive(depth - 1) : 0; } // warning: [-Wunneeded-internal-declaration]
static int only_measured(void) { return 1; } // warning: [-Wunneeded-internal-declaration]
static int measured_variable; // warning: [-Wunneeded-internal-declaration]
int sizes = sizeof(only_measured()) + sizeof measured_variable;
static int tentative; // warning: [-Wunused-variable]
static const char constant[] = "text"; // warning: [-Wunused-const-variable]
#define DEFINE(name) static void name(void) {}
DEFINE(from_macro) // warning: [-Wunused-function]
static void *own_address = &own_address;
__attribute__((unused)) static int excused;
__attribute__((constructor)) static void starts(void) {}
static void aliased(void) {}
void alias(void) __attribute__((alias("aliased")));
static int in_dead_code(void) { return 0; }
static int gives_length(void) { return 2; }
static int undefined(void); // warning: [-Wundefined-internal]
inline int undefined_inline(void); // warning: [-Wundefined-inline]

typedef int spare_type __attribute__((unused));
int locals(int used,
           int spare, // warning: [-Wunused-parameter]
           spare_type spare_too) { // warning: [-Wunused-parameter]
    typedef int never_named; // warning: [-Wunused-local-typedef]
    typedef int named;
    typedef int excused_type __attribute__((unused));
    static const int spare_static = 1; // warning: [-Wunused-variable]
    static int measured_static;
    extern int elsewhere;
    spare_type quiet;
    enum __attribute__((unused)) { SPARE } quiet_too;
    int (*callback)(int its_own) = 0;
    static int only_set; // warning: [-Wunused-but-set-variable]
    static int set_and_read;
    only_set = 1;
    set_and_read = 1;
    used += set_and_read;
never_reached: // warning: [-Wunused-label]
    if (0)
        in_dead_code();
    return (named)used + sizeof measured_static + sizeof(int[gives_length()]) + undefined() + undefined_inline() + !callback;
}

void excused_by_pragma(int parameter) {
    int variable;
#pragma unused(parameter, variable)
}
