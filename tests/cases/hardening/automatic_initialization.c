// -ftrivial-auto-var-init= fills every local that has no initializer, each time that its declaration is reached.
// test: run
// unit: -ftrivial-auto-var-init=zero -DBYTE=0 -Dcheck=zeros
// unit: -ftrivial-auto-var-init=pattern -DBYTE=0xaa -Dcheck=pattern
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static void expect_then_spoil(void *object, size_t size) {
    for (size_t index = 0; index < size; index++)
        if (((unsigned char *)object)[index] != BYTE) abort();
    memset(object, 0x55, size);
}

void check(int length) {
    for (int round = 0; round < 2; round++) {
        int scalar;
        struct { char small; long large; } padded;
        char fixed[100], variable[length];
        double real;
        expect_then_spoil(&scalar, sizeof scalar);
        expect_then_spoil(&padded, sizeof padded);
        expect_then_spoil(fixed, sizeof fixed);
        expect_then_spoil(variable, sizeof variable);
        expect_then_spoil(__builtin_alloca(length), length);
        if (BYTE ? real == real : real != 0) abort();
    }
}

#if BYTE
void zeros(int);
int main(void) { zeros(33), pattern(33); }
#endif
