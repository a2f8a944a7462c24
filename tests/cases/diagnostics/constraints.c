// Each violated constraint is one error, and checking goes on without a cascade.
// test: diagnostics
struct point { int x, x; }; // error: duplicate member 'x'
struct bits { int wide : 33; }; // error: exceeds the width
struct named { int length; };
int twice(int);
long twice(int); // error: conflicting types for 'twice'
int value = 1;
int copy = value; // error: not a compile-time constant
static int value; // error: follows non-static declaration
int negative[-1]; // error: negative size
int few[2] = {[2] = 1}; // error: exceeds array bounds
_Static_assert(sizeof(int) == 2, "too wide"); // error: static assertion failed: too wide
unknown_type thing; // error: unknown type name 'unknown_type'
__attribute__((disable_passes("nonsense"))) void steered(void); // error: not a pass

int body(struct named *named, int count) {
    thing = 1;
    named->lenght = 1; // error: did you mean 'length'?
    cuont++; // error: did you mean 'count'?
    int *pointer = count; // error: integer to pointer conversion
    count = *named; // error: incompatible types
    count + 1 = 2; // error: not assignable
    pointer = pointer * 2; // error: invalid operands
    undeclared(); // error: call to undeclared function
    body(named); // error: too few arguments
    break; // error: not in loop or switch
    goto inside; // error: cannot jump into the scope
    { int array[count]; inside: array[0] = 0; }
    goto nowhere; // error: undeclared label 'nowhere'
    return; // error: should return a value
}
