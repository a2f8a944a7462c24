// What extended vectors and wide integers do not allow.
// test: diagnostics
typedef float float2 __attribute__((ext_vector_type(2)));
typedef int int2 __attribute__((ext_vector_type(2)));
typedef _Bool flags __attribute__((ext_vector_type(8))); // error: a vector of '_Bool' is not supported
typedef int none __attribute__((ext_vector_type(0))); // error: not a positive multiple
typedef _BitInt(8388609) vast; // error: exceeds the limit of 8388608 bits
struct packed { _BitInt(200) field : 201; }; // error: exceeds the width of its type

void misuse(float2 v, const float2 fixed, int2 whole, unsigned _BitInt(200) wide) {
    v.z = 1; // error: has no components 'z'
    v.xg = 1; // error: has no components 'xg'
    v.xx = v; // error: a repeated component is not assignable
    fixed.yx = v; // error: read-only
    (v + v).xy = v; // error: not assignable
    v = whole; // error: incompatible types
    whole += 0.5; // error: invalid operands
    v = v ? v : v; // error: cannot choose the lanes
    switch (wide) {
    case -1: break; // error: is not supported
    }
}
