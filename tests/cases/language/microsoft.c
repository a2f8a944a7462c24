// Microsoft's keywords, suffixes and anonymous members, and the flags that change types.
// test: run
// flags: -fms-extensions -fshort-wchar -Werror
#include "check.h"
#include <stddef.h>
#include <stdint.h>

struct point { int x, y; };
typedef union { char tag; short code; } label;
struct placed { struct point; label; struct extra { char z; }; };

__declspec(align(32)) struct before { char a; };
struct __declspec(align(64)) inside { char a; };
__pragma(pack(push, 1)) struct tight { char a; __int64 b; }; __pragma(pack(pop))
#pragma ms_struct on
struct units { char a : 1; int b : 1; short c : 1; };
#pragma ms_struct off
struct shared { char a : 1; int b : 1; short c : 1; };

__declspec(selectany) int chosen = 4;
static __declspec(thread) int own = 3;
__declspec(noinline noalias) static int _cdecl twice(int x) { return 2 * x; }
static __forceinline unsigned __int64 _stdcall high(unsigned __int8 x) { return x * 1ui64 << 40; }
typedef float floats __attribute__((vector_size(16)));
__declspec(noinline) static float second(__unaligned floats *__ptr64 from) { return (*from + *from)[1]; }

int main(void) {
    struct placed placed = {.y = 2, .code = 3, .z = 4};
    CHECK(sizeof placed == 12 && placed.x + placed.y + placed.tag + placed.z == 9 && sizeof(struct extra) == 1);
    CHECK(_Alignof(struct before) == 32 && _alignof(struct inside) == 64 && sizeof(struct tight) == 9);
    CHECK(sizeof(struct units) == 12 && sizeof(struct shared) == 4);
    CHECK(twice(own) == 6 && high(1) == 1l << 40 && __has_declspec_attribute(align) && !__has_declspec_attribute(packed));
    CHECK(HAS_TYPE(1i64, long) && HAS_TYPE(1i16, short) && 255i8 == -1 && HAS_TYPE((__int32)0, int));
    _Alignas(16) float numbers[5] = {1, 2, 3};
    CHECK(second((void *)(numbers + 1)) == 6);

    volatile int shared = 5;
    void *volatile pointer = 0;
    char *block = _alloca(shared);
    CHECK(_InterlockedIncrement(&shared) == 6 && _InterlockedExchangeAdd(&shared, 2) == 6 && _InterlockedAnd(&shared, 3) == 8);
    CHECK(_InterlockedCompareExchange(&shared, 9, 0) == 0 && !_InterlockedExchangePointer(&pointer, block) && pointer == block);
    __assume(shared);
    CHECK(_rotl(shared, 31) == 0x80000004 && _rotr8(shared, 1) == 0x84 && __popcnt64(-1) == 64 && !__noop(shared++) && shared == 9);
    CHECK(chosen == 4 && sizeof(__wchar_t) == 2);

    wchar_t text[] = L"a" "\U0001F600";
    CHECK(sizeof text == 8 && text[1] == 0xd83d && HAS_TYPE(L'a', unsigned short) && L'\xffff' > 0);
    CHECK(WCHAR_MIN == 0 && WCHAR_MAX == 65535 && __SIZEOF_WCHAR_T__ == 2);
}
