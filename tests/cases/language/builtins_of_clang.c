// The builtins that code takes for granted once it sees clang's version.
// test: run
// flags: -msse4.2 -mbmi2
#include <assert.h>
#include <string.h>

static volatile unsigned one = 1;
static void *resume[5];

__attribute__((noinline)) static void leave(int depth) {
    if (depth) leave(depth - 1);
    __builtin_longjmp(resume, 1);
}

__attribute__((noinline)) static int jumps(int size) {
    int count = 0;
    char *volatile buffer = __builtin_alloca(size);
    strcpy(buffer, "kept");
    if (__builtin_setjmp(resume)) count += 10;
    if (++count < 30) leave(3);
    return count + strlen(buffer);
}

_Static_assert(__builtin_clzg(0u, -1) == -1 && __builtin_ctzg((unsigned char)8, 0) == 3, "");
_Static_assert(__builtin_align_up(33, 16) == 48 && __builtin_align_down(33, 16) == 32 && !__builtin_is_aligned(33, 2), "");

int main(void) {
    unsigned a = one, b = one + 1, c = one + 2, d = one + 3, e = one + 4;
    assert(jumps(16) == 38 && a + b + c + d + e == 15);
    assert(__builtin_rotateleft8(0x81, a) == 3 && __builtin_rotateright64(1, a) == 1ul << 63);
    assert(__builtin_bitreverse16(a) == 0x8000 && __builtin_thread_pointer() != 0);
    unsigned carry;
    assert(__builtin_addc(-a, a, a, &carry) == 1 && carry == 1);
    assert(__builtin_clzg((unsigned char)a) == 7 && __builtin_clzg(a - 1, 99) == 99);
    assert(__builtin_ctzg((unsigned __int128)a << 100, 5) == 100);

    _Alignas(64) static char line[128];
    assert(__builtin_align_up(line + a, 64 * a) == line + 64 && __builtin_align_down(line + 70, 32 * a) == line + 64);
    assert(__builtin_is_aligned(line, 64 * a) && !__builtin_is_aligned(line + b, 4) && __builtin_align_up(e, d) == 8);
    __builtin_nontemporal_store(300, line);
    assert(__builtin_nontemporal_load(line) == 44);

    __builtin_assume(a == 1);
    __builtin_unwind_init();
    __builtin_ia32_pause();
    __builtin_ia32_mfence();
    assert(__builtin_ia32_crc32qi(0, a) == 0xf26b8303 && __builtin_ia32_pdep_si(c, 0x50) == 0x50);
    assert(strcmp(__builtin_FILE_NAME(), "builtins_of_clang.c") == 0);
    int column = __builtin_COLUMN();
    assert(column == 18);
}
