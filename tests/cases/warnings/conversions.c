// Implicit conversions that may change a value.
// test: diagnostics
// flags: -Wconversion -Wdouble-promotion
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
enum color { RED, GREEN, BLUE = 5 };
enum shape { ROUND, SQUARE };
struct bits { int one : 1; unsigned three : 3; int four : 4; unsigned two : 2; };
void take(unsigned char byte, ...);

void integers(int number, long wide, unsigned count, unsigned char byte, short half, va_list list) {
    number = wide; // warning: [-Wshorten-64-to-32]
    byte = number; // warning: [-Wimplicit-int-conversion]
    count = number; // warning: [-Wsign-conversion]
    number = count; // warning: [-Wsign-conversion]
    wide = -count; // warning: [-Wsign-conversion]
    unsigned long large = -count; // warning: [-Wimplicit-int-conversion]
    wide = number;
    byte = byte + byte;
    byte = number & 255;
    byte = number & 256; // warning: [-Wimplicit-int-conversion]
    byte = count >> 24;
    byte = count >> 23; // warning: [-Wimplicit-int-conversion]
    byte = count % 256; // warning: [-Wimplicit-int-conversion]
    byte = count / 0x1000000;
    byte = number < 3;
    byte = (unsigned char)number;
    half = number ? byte : half;
    half = number ? byte
                  : number; // warning: [-Wimplicit-int-conversion]
    count = 1 << number;
    count = 2 << number; // warning: [-Wsign-conversion]
    count += number; // warning: [-Wsign-conversion]
    byte += number;
    large = large * number; // warning: [-Wsign-conversion]
    take(number, number); // warning: [-Wimplicit-int-conversion]
    count = va_arg(list, int); // warning: [-Wsign-conversion]
    __atomic_store_n(&byte, number, 0); // warning: [-Wimplicit-int-conversion]
    number = __builtin_clz(number); // warning: [-Wsign-conversion]
}

void constants(void) {
    char over = 300; // warning: [-Wconstant-conversion]
    char sign = 200; // warning: [-Wconstant-conversion]
    char pattern = 0xc8;
    char table[] = {1, 200, 300}; // warning: [-Wconstant-conversion]
    unsigned char ones = ~0; // warning: [-Wsign-conversion]
    unsigned minus = -1; // warning: [-Wsign-conversion]
    short numbers[] = {1, 2, 3, -4, 70000, 5}; // warning: [-Wconstant-conversion]
    const int limit = 1000;
    unsigned char folded = limit; // warning: [-Wconstant-conversion]
    if (0) over = 300;
}

void floats(int number, long wide, float single, double real, _Complex double complex) {
    single = real; // warning: [-Wimplicit-float-conversion]
    single = 0.5;
    single = 0.1; // warning: [-Wimplicit-float-conversion]
    real = single; // warning: [-Wdouble-promotion]
    take(1, single); // warning: [-Wdouble-promotion]
    number = real; // warning: [-Wfloat-conversion]
    number = 2.0;
    number = 2.5; // warning: [-Wliteral-conversion]
    number = -2.5; // warning: [-Wliteral-conversion]
    number = 1e30; // warning: [-Wliteral-conversion]
    number = 1.0 / 4; // warning: [-Wfloat-zero-conversion]
    number = 1e20 * 2; // warning: [-Wfloat-overflow-conversion]
    number = (float)2.5; // warning: [-Wfloat-conversion]
    single = number; // warning: [-Wimplicit-int-float-conversion]
    real = number;
    real = wide; // warning: [-Wimplicit-int-float-conversion]
    single = 16777217; // warning: [-Wimplicit-const-int-float-conversion]
    number += real; // warning: [-Wfloat-conversion]
    single *= real; // warning: [-Wimplicit-float-conversion]
    real = complex; // warning: [-Wconversion]
    if (real) return; // warning: [-Wfloat-conversion]
}

void others(struct bits *bits, enum color color, enum shape shape, bool truth) {
    bits->one = 1; // warning: [-Wsingle-bit-bitfield-constant-conversion]
    bits->one = true;
    bits->three = 8; // warning: [-Wbitfield-constant-conversion]
    bits->three = 7;
    bits->three = ~0; // warning: [-Wsign-conversion]
    bits->four = -9; // warning: [-Wbitfield-constant-conversion]
    bits->two = color; // warning: [-Wbitfield-enum-conversion]
    struct bits given = {.three = 9}; // warning: [-Wbitfield-constant-conversion]
    color = shape; // warning: [-Wenum-conversion]
    color = ROUND; // warning: [-Wenum-conversion]
    color = 1;
    truth = "text"; // warning: [-Wstring-conversion]
    char *none = 1 - 1; // warning: [-Wnon-literal-null-conversion]
    none = NULL;
    truth = color == shape; // warning: [-Wenum-compare]
    truth = color == SQUARE; // warning: [-Wenum-compare]
    truth = (truth ? RED : ROUND) > 0; // warning: [-Wenum-compare-conditional]
    truth = (RED | SQUARE) > 0; // warning: [-Wenum-enum-conversion]
    truth = color < 2.0; // warning: [-Wenum-float-conversion]
}
