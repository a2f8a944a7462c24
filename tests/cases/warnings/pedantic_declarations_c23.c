// -pedantic for declarations, types and initializers in C23.
// test: diagnostics
// flags: -std=c23 -pedantic -Wvla
struct flexible { int count; int values[]; };
struct holder { int count; struct flexible last; }; // warning: [-Wflexible-array-extensions]
struct flexible several[2]; // warning: [-Wflexible-array-extensions]
struct flexible filled = {1, {2, 3}}; // warning: [-Wgnu-flexible-array-initializer]
union either { int whole; int parts[]; }; // warning: [-Wgnu-flexible-array-union-member]
struct unnamed { int : 1; }; // warning: [-Wgnu-empty-struct]
enum forward *pointer; // warning: [-Wpedantic]
enum { LARGE = 0x80000000u }; // warning: [-Wpedantic]
enum fixed : char { SMALL };
const int constant = 3;
enum { FOLDED = constant }; // warning: [-Wgnu-folding-constant]
int designated[2] = {[1] = 1};
int copied[2] = (int[2]){1, 2}; // warning: [-Wgnu-compound-literal-initializer]
_Bool truth;
_Complex float parts = {1, 2}; // warning: [-Wcomplex-component-init]
_Complex int gaussian; // warning: [-Wgnu-complex-integer]
_Alignas(4) int aligned;
_Noreturn void stops(void);
_Thread_local int each;
__thread int each_too;
_Atomic int atomic;
_BitInt(7) narrow;
int *_Nullable nullable; // warning: [-Wnullability-extension]
__extension__ _BitInt(7) excused;
void sized(int values[static 1]);
void conditional(int value) __attribute__((enable_if(value, ""))); // warning: [-Wgcc-compat]
int locals(int count) {
    int varying[count]; // warning: [-Wvla]
    int computed[2] = {count, 1};
    __auto_type inferred = count; // warning: [-Wgnu-auto-type]
    return varying[0] + computed[0] + inferred;
}
