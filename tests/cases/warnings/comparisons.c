// Comparisons whose result is known, or whose operands do not belong together.
// test: diagnostics
// flags: -Wall -Wextra -Wtype-limits -Wtautological-value-range-compare -Wfloat-equal
#include <limits.h>
#include <stddef.h>
#define SMALLER(a, b) ({ __typeof__(a) first = (a); __typeof__(b) second = (b); first < second ? first : second; })
enum level { LOW, HIGH };
struct record { int array[2], *pointer; unsigned small : 3; };
int sink, first_array[2], second_array[2];
void action(void), optional(void) __attribute__((weak));
void *never_null(void) __attribute__((returns_nonnull));

void signs(int number, unsigned count, unsigned char byte, size_t size, struct record *record) {
    sink = number < count; // warning: [-Wsign-compare]
    sink = number + 1 == size; // warning: [-Wsign-compare]
    sink = (number & 7) < count;
    sink = byte < count;
    sink = number == count >> 1;
    sink = number < record->small;
    sink = count == -1; // warning: [-Wsign-compare]
    sink = SMALLER(5, count);
    sink = sizeof(number < count);
}

void ranges(int number, unsigned count, unsigned char byte, short half, enum level level, struct record *record) {
    sink = byte == 256; // warning: [-Wtautological-constant-out-of-range-compare]
    sink = 256 > byte; // warning: [-Wtautological-constant-out-of-range-compare]
    sink = byte == -1; // warning: [-Wtautological-constant-out-of-range-compare]
    sink = half < 40000; // warning: [-Wtautological-constant-out-of-range-compare]
    sink = byte <= 255; // warning: [-Wtautological-type-limit-compare]
    sink = byte <= UCHAR_MAX;
    sink = byte < 255;
    sink = count >= 0; // warning: [-Wtautological-unsigned-zero-compare]
    sink = level < 0; // warning: [-Wtautological-unsigned-enum-zero-compare]
    sink = record->small > 9; // warning: [-Wtautological-value-range-compare]
    sink = (number > 1) == 2; // warning: [-Wtautological-constant-out-of-range-compare]
    sink = (number > 1) <= 1; // warning: [-Wtautological-constant-compare]
    sink = (number & 8) == 3; // warning: [-Wtautological-bitwise-compare]
    sink = (number | 4) != 3; // warning: [-Wtautological-bitwise-compare]
    sink = (number & 8) == 8;
    sink = number == number; // warning: [-Wtautological-compare]
    sink = record->array[1] != record->array[1]; // warning: [-Wtautological-compare]
    sink = record->array[0] != record->array[1];
    sink = number > 2 && number < 1; // warning: [-Wtautological-overlap-compare]
    sink = number != 1 || number != 2; // warning: [-Wtautological-overlap-compare]
    sink = number > 1 && number < 3;
    sink = number && !number; // warning: [-Wtautological-negation-compare]
    sink = 0 < number < 9; // warning: [-Wparentheses] // warning: [-Wtautological-constant-out-of-range-compare]
    if (number | 4) sink++; // warning: [-Wtautological-bitwise-compare]
    if (number << 1) sink++; // warning: [-Wint-in-bool-context]
    if (1 << 2) sink++; // warning: [-Wtautological-constant-compare]
    if (count << 1) sink++;
    if (number ? 2 : 3) sink++; // warning: [-Wtautological-constant-compare]
    sink = number && 4; // warning: [-Wconstant-logical-operand]
    sink = ~(number > 1); // warning: [-Wbool-operation]
}

int covered(int number) {
    if (number > 0 || number <= 0) return 1; // warning: [-Wtautological-overlap-compare]
}

void floats(float single, double real) {
    sink = real == single; // warning: [-Wfloat-equal]
    sink = real == 0.5;
    sink = real != real;
    sink = single == 0.1; // warning: [-Wliteral-range]
}

__attribute__((nonnull(1))) void pointers(char *given, char *other, struct record *record) {
    if (action) sink++; // warning: [-Wpointer-bool-conversion]
    if (&action) sink++;
    if (optional) sink++;
    if (record->array) sink++; // warning: [-Wpointer-bool-conversion]
    if (record->pointer) sink++;
    if (!given) sink++; // warning: [-Wpointer-bool-conversion]
    if (!other) sink++;
    if (never_null()) sink++; // warning: [-Wpointer-bool-conversion]
    sink = &sink == NULL; // warning: [-Wtautological-pointer-compare]
    sink = first_array ? 1 : 0; // warning: [-Wpointer-bool-conversion]
    sink = first_array == second_array; // warning: [-Wtautological-compare]
    sink = other == "text"; // warning: [-Wstring-compare]
    sink = other == '\0'; // warning: [-Wpointer-compare]
    sink = action < optional; // warning: [-Wordered-compare-function-pointers]
    given = other;
    if (!given) sink++;
}
