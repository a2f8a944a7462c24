// Specifiers, attributes and initializers in places where they are not allowed.
// test: diagnostics
struct flexible { int count; char items[]; };
struct flexible alone = {1, "ab"}, several[1] = {{1, {2}}}; // error: flexible array member
struct weakened { _Alignas(1) int member; }; // error: less than the minimum alignment
struct bits { _Alignas(8) int member : 3; }; // error: cannot be applied to a bit-field
void aligned(_Alignas(8) int parameter); // error: cannot be applied to a function parameter
_Atomic(const int) qualified; // error: qualified type
typedef int spaced __attribute__((aligned(16)));
spaced gaps[2]; // error: not a multiple of its alignment
int chosen = _Generic(1, struct unknown: 1, int: 2); // error: incomplete

int main(char letter, char **list) { // error: parameters of 'main'
    register int array[2];
    int *pointer = array; // error: address of register variable
    struct flexible local = {1, "ab"}; // error: flexible array member
    __attribute__((section("data"))) int placed; // error: automatic variable
    _Atomic struct { int member; } shared;
    shared.member = 1; // error: member of an atomic
    for (static int round;;) {} // error: only local variables
    __attribute__((fallthrough)); // error: outside switch
    goto *pointer; // error: no address-of-label
}
