// Specifiers without effect, and declarations of nothing.
// test: diagnostics
// flags: -Wignored-qualifiers
static
const int constant_result(void); // warning: [-Wignored-qualifiers]
int *const constant_pointer(void); // warning: [-Wignored-qualifiers]
const int *pointer_to_constant(void);
typedef const int constant;
constant through_typedef(void);
const void qualified_void(void) {} // warning: [-Wqualified-void-return-type]
typedef void function(void);
const function qualified_function; // warning: the effect of a
_Complex plain_complex; // warning: '_Complex' alone is taken
int; // warning: [-Wmissing-declarations]
struct { int member; }; // warning: [-Wmissing-declarations]
struct tagged { int member; };
enum { ENUMERATOR };
const struct qualified { int member; }; // warning: [-Wmissing-declarations]
static struct stored { int member; }; // warning: [-Wmissing-declarations]
typedef struct unnamed { int member; }; // warning: [-Wmissing-declarations]
struct outer {
    struct inner { int member; }; // warning: [-Wmissing-declarations]
    enum { INNER };
    struct { int anonymous; };
};
static struct later incomplete; // warning: [-Wtentative-definition-incomplete-type]
struct later { int member; };
void labelled(int) { // warning: [-Wc23-extensions]
    int automatic __asm__("name"); // warning: the asm label is
}
_Static_assert(1); // warning: [-Wc23-extensions]
extern const int initialized = 1; // warning: [-Wextern-initializer]
