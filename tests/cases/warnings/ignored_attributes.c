// Attributes that stand where they have no effect.
// test: diagnostics
int cold_variable __attribute__((cold)); // warning: [-Wignored-attributes]
int never_returns __attribute__((noreturn)); // warning: [-Wignored-attributes]
void (*handler)(void) __attribute__((noreturn));
typedef struct { char first; int second; } late __attribute__((packed)); // warning: [-Wignored-attributes]
__attribute__((packed)) struct early { char first; int second; }; // warning: [-Wignored-attributes]
struct __attribute__((packed)) right { char first; int second __attribute__((packed)); };
struct member { int value __attribute__((weak)); }; // warning: [-Wignored-attributes]
void release(int *);
void automatic(int value __attribute__((nonnull)), int *pointer __attribute__((nonnull))) { // warning: [-Wignored-attributes]
    int kept __attribute__((used)); // warning: [-Wignored-attributes]
    static int forever __attribute__((cleanup(release))); // warning: [-Wignored-attributes]
    int scoped __attribute__((cleanup(release)));
}
void no_pointers(int) __attribute__((nonnull)); // warning: [-Wignored-attributes]
void wrong_index(int *, int) __attribute__((nonnull(2))); // warning: [-Wignored-attributes]
void right_index(int *, int) __attribute__((nonnull(1)));
int allocates(int) __attribute__((malloc)); // warning: [-Wignored-attributes]
void no_result(void) __attribute__((warn_unused_result)); // warning: [-Wignored-attributes]
void pure_nothing(void) __attribute__((pure)); // warning: [-Wignored-attributes]
void fixed(char *) __attribute__((sentinel)); // warning: [-Wignored-attributes]
void not_inline(void) __attribute__((gnu_inline)); // warning: [-Wignored-attributes]
void convention(void) __attribute__((stdcall)); // warning: [-Wignored-attributes]
void prints(const char *, int) __attribute__((format(printf, 1, 2))); // warning: [-Wgcc-compat]
void before_body(void) __attribute__((cold)) {} // warning: [-Wgcc-compat]
void defined(void) {}
void defined(void) __attribute__((noinline)); // warning: [-Wignored-attributes]
void moved(void) __attribute__((section("one")));
void moved(void) __attribute__((section("two"))); // warning: [-Wsection]
extern int placed;
extern int placed __attribute__((section("three"))); // warning: [-Wsection]
