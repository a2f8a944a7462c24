// ext_vector_type: components as values and as places, three lanes, and scalars that fill a vector.
// test: run
#include "check.h"

#define VECTOR(type, count) typedef type type##count __attribute__((ext_vector_type(count)))
VECTOR(float, 2); VECTOR(float, 3); VECTOR(float, 4); VECTOR(int, 3); VECTOR(int, 4); VECTOR(char, 16); VECTOR(double, 3); VECTOR(short, 5);
typedef int plain __attribute__((vector_size(12)));
_Static_assert(sizeof(float3) == 16 && _Alignof(double3) == 32 && sizeof(short5) == 16 && sizeof(plain) == 16, "");

static const float4 corner = {1, 2, 3, 4};
static float4 filled = 2.5f, doubled = corner * 2;
static int3 table[] = {{1, 2, 3}, 4, 5, 6};

__attribute__((noinline)) static float3 cross(float3 a, float3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
static int calls;
static float4 *counted(float4 *vector) { return calls++, vector; }

int main(void) {
    float4 v = corner;
    CHECK(v.x == 1 && v.a == 4 && v.s2 == 3 && v.wzyx.y == 3 && v.hi.lo == 3 && v.odd[1] == 4 && v.even.y == 3 && v.xxxxyyyy.S7 == 2);
    CHECK(HAS_TYPE(v.xy, float2) && HAS_TYPE(v.rgb, float3) && filled.w == 2.5 && doubled.z == 6 && table[2].z == 5);
    v.zx = v.xz;
    CHECK(v.x == 3 && v.y == 2 && v.z == 1);
    v.hi.yx = (float2){7, 8};
    v.xyz.y = 5;
    v.wy[0] += 1;
    CHECK(v.x == 3 && v.y == 5 && v.z == 8 && v.w == 8);
    CHECK((counted(&v)->lo *= counted(&v)->hi).y == 40 && calls == 2 && (v.xw = 0).y == 0 && v.x == 0 && v.z == 8);

    float3 normal = cross((float3){1, 0, 0}, (float3){0, 1, 0});
    normal.hi = (float2){normal.z + 1, 9};
    CHECK(normal.x == 0 && normal.z == 2 && __builtin_reduce_max(normal) == 2 && __builtin_vectorelements(normal) == 3);
    volatile int3 counts = {6, 8, -9};
    int3 quotient = 72 / counts, shifted = counts << (int3)1;
    CHECK(quotient.z == -8 && shifted.y == 16 && __builtin_convertvector(counts, double3).z == -9 && (counts > 0).xz.y == 0);
    CHECK(((int4)corner).x == 0x3f800000 && ((int4)2.7).w == 2 && (calls ? filled : 1).x == 2.5 && (calls ? 1 : filled).w == 1);

    int4 some = {0, -1, 2, 0}, other = {0, 0, 3, 4};
    CHECK((!some).x == -1 && (some && other).z == -1 && (some && other).y == 0 && (some || other).w == -1 && (some || 0).x == 0);
    CHECK((some ? corner : -corner).y == 2 && (some ? corner : -corner).z == -3 && (some < other ? 1 : 0).y == 1);
    char16 letters = 'a';
    letters.sf0 = letters.s01 + 2;
    short5 odd = {1, 2, 3, 4, 5};
    CHECK(letters[15] == 'c' && letters.s1 == 'a' && __builtin_reduce_add(odd * odd) == 55 && __builtin_shufflevector(odd, -odd, 4, 5)[1] == -1);
}
