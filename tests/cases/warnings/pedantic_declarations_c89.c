// -pedantic for declarations, types and initializers in C89.
// test: diagnostics
// flags: -std=gnu89 -pedantic -Wimplicit-int
struct flexible { int count; int values[]; }; // warning: [-Wc99-extensions]
struct holder { int count; struct flexible last; }; // warning: [-Wflexible-array-extensions]
struct flexible several[2]; // warning: [-Wflexible-array-extensions]
struct flexible filled = {1, {2, 3}}; // warning: [-Wgnu-flexible-array-initializer]
union either { int whole; int parts[]; }; // warning: [-Wgnu-flexible-array-union-member] // warning: [-Wc99-extensions]
struct unnamed { int : 1; }; // warning: [-Wgnu-empty-struct]
enum forward *pointer; // warning: [-Wpedantic]
enum { LARGE = 0x80000000u }; // warning: [-Wpedantic]
enum fixed : char { SMALL }; // warning: [-Wfixed-enum-extension]
const int constant = 3;
enum { FOLDED = constant }; // warning: [-Wgnu-folding-constant]
int designated[2] = {[1] = 1}; // warning: [-Wc99-designator]
int copied[2] = (int[2]){1, 2}; // warning: [-Wc99-extensions] // warning: [-Wgnu-compound-literal-initializer]
_Bool truth; // warning: [-Wc99-extensions]
_Complex float parts = {1, 2}; // warning: [-Wc99-extensions] // warning: [-Wcomplex-component-init]
_Complex int gaussian; // warning: [-Wc99-extensions] // warning: [-Wgnu-complex-integer]
_Alignas(4) int aligned; // warning: [-Wc11-extensions]
_Noreturn void stops(void); // warning: [-Wc11-extensions]
_Thread_local int each; // warning: [-Wc11-extensions]
__thread int each_too;
_Atomic int atomic; // warning: [-Wc11-extensions]
_BitInt(7) narrow; // warning: [-Wbit-int-extension]
int *_Nullable nullable; // warning: [-Wnullability-extension]
__extension__ _BitInt(7) excused;
void sized(int values[static 1]); // warning: [-Wc99-extensions]
void conditional(int value) __attribute__((enable_if(value, ""))); // warning: [-Wgcc-compat]
int locals(int count) {
    int varying[count]; // warning: [-Wvla-extension]
    int computed[2] = {count, 1}; // warning: [-Wc99-extensions]
    __auto_type inferred = count; // warning: [-Wgnu-auto-type]
    return varying[0] + computed[0] + inferred;
}
static implicit; // warning: [-Wimplicit-int]
