/* Runs each call on edge and seeded random values, and prints a sum of its results and of the memory that it may write. */
#include <stdio.h>
#include <string.h>
#include "wide.h"

union vector v[5], indices32, indices64, out;
unsigned char memory[1024] __attribute__((aligned(64)));
static unsigned long long state, sum;

static unsigned next(void) { return (state = state * 6364136223846793005ULL + 1442695040888963407ULL) >> 40; }

static void fill(int round, int is_tame) {
    static const unsigned short edges[] = {0, 0, 0, 1, 0x7f, 0x80, 0x3f80, 0x7fff, 0x8000, 0xffff};
    for (int which = 0; which < 5; which++) {
        for (int half = 0; half < 32; half++) {
            unsigned short *place = &v[which].halves[half];
            *place = round % 2 ? next() : edges[next() % 10];
            if (round % 5 == 2 && which > 0) *place = half % 4 ? 0 : next() % 70;
            /* Which NaN or zero comes out may depend on the order that the compiler gives the operands. */
            if (is_tame && half % 2) *place = 0x3f00 | (*place & 0x80ff);
        }
        for (int lane = 0; lane < 8 && round % 6 == 3; lane++) v[which].doubles[lane] = ((int)next() % 700 - 350.5) / 2;
        for (int lane = 0; lane < 16 && round % 6 == 5; lane++) v[which].floats[lane] = ((int)next() % 700 - 350.5f) / 2;
    }
    if (round % 7 == 0) v[1] = v[3] = v[2] = v[0];
    for (int lane = 0; lane < 16; lane++) indices32.ints[lane] = indices64.longs[lane / 2] = (int)(next() % 100) - 50;
    for (int byte = 0; byte < 1024; byte++) memory[byte] = byte * 37 + round;
    memset(&out, 0, sizeof out);
}

static void mix(const void *bytes, size_t size) {
    for (size_t word = 0; word < size / 8; word++) sum = (sum ^ sum >> 29) * 1000003 + ((const unsigned long long *)bytes)[word];
}

#ifdef SHADOWS
#include <sanitizer/msan_interface.h>
/* Whatever a poisoned byte holds, no bit of the result that is said to be initialized may change. */
static void check_shadow(const struct call *call) {
    /* As in clang, the shadow of a sum or a product has no carries. */
    int size = strstr(call->text, "add") || strstr(call->text, "sub") || strstr(call->text, "mul") || strstr(call->text, "div") ? 8 : 1;
    unsigned char *byte = &v[next() % 3].bytes[(next() % 2 ? next() % 16 : next() % 64) & -size];
    union vector first = out, shadow;
    __msan_poison(byte, size);
    call->run();
    for (int word = 0; word < 8; word++) {
        shadow.longs[word] = *(long long *)((unsigned long)&out.longs[word] ^ 0x500000000000);
        __msan_unpoison(&shadow.longs[word], 8);
    }
    __msan_unpoison(byte, size);
    for (int attempt = 0; attempt < 4; attempt++) {
        for (int index = 0; index < size; index++) byte[index] = next();
        call->run();
        for (int word = 0; word < 8; word++)
            if ((out.longs[word] ^ first.longs[word]) & ~shadow.longs[word]) printf("%s loses poison\n", call->text);
    }
}
#endif

int main(void) {
    for (const struct call *call = calls; call->text; call++) {
        state = sum = 1;
        for (int round = 0; round < 42; round++) {
            fill(round, call->is_tame);
            call->run();
            mix(&out, sizeof out);
            mix(memory, sizeof memory);
#ifdef SHADOWS
            unsigned long long kept = state;
            if (!strstr(call->text, "memory")) check_shadow(call);
            state = kept;
#endif
        }
        printf("%s %llx\n", call->text, sum);
    }
}
