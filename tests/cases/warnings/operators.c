// Operators that group, measure or order otherwise than they seem to.
// test: diagnostics
// flags: -Wall -Wextra -Warray-bounds-pointer-arithmetic -Wshift-sign-overflow
#include <stddef.h>
#define BOTH(a, b) a && b || b
struct __attribute__((packed)) wire { char kind; int length; };
struct tail { int head[2], rest[1]; };
struct empty {};
int sink, table[4], grid[2][3], *pointer;
int test(void), add(int, int);
int inspect(int) __attribute__((pure));
int important(void) __attribute__((warn_unused_result));

void grouping(int a, int b, int c) {
    sink = a & b == c; // warning: [-Wparentheses]
    sink = a == b & b == c;
    sink = a & b | c; // warning: [-Wbitwise-op-parentheses]
    sink = a | b ^ c; // warning: [-Wbitwise-op-parentheses]
    sink = a << b + c; // warning: [-Wshift-op-parentheses]
    sink = a && b || c; // warning: [-Wlogical-op-parentheses]
    sink = a || b && "why";
    sink = BOTH(a, b);
    sink = !a == b; // warning: [-Wlogical-not-parentheses]
    sink = !a == !b;
    sink = a + (b > c) ? 1 : 2; // warning: [-Wparentheses]
    sink = a | (b > c) ? 1 : 2; // warning: [-Wbitwise-conditional-parentheses]
    if (a = b) sink++; // warning: [-Wparentheses]
    if ((a = b)) sink++;
    if ((a == b)) sink++; // warning: [-Wparentheses-equality]
    sink = (test() > 0) & (test() > 1); // warning: [-Wbitwise-instead-of-logical]
    sink = (a > 0) & (test() > 1);
}

void arithmetic(int number, char letter, char *text, int parameter[4], struct empty *empty) {
    number /= 0; // warning: [-Wdivision-by-zero]
    sink = number << 32; // warning: [-Wshift-count-overflow]
    sink = number >> -1; // warning: [-Wshift-count-negative]
    sink = -1 << 2; // warning: [-Wshift-negative-value]
    sink = 3 << 31; // warning: [-Wshift-overflow]
    sink = 1 << 31; // warning: [-Wshift-sign-overflow]
    sink = 2147483647 + 1; // warning: [-Winteger-overflow]
    sink = 2 ^ 8; // warning: [-Wxor-used-as-pow]
    sink = 0x2 ^ 8;
    text = "text" + number; // warning: [-Wstring-plus-int]
    text = text + 'x'; // warning: [-Wstring-plus-char]
    text = (char *)0 + number; // warning: [-Wgnu-null-pointer-arithmetic]
    pointer = (int *)0 + number; // warning: [-Wnull-pointer-arithmetic]
    sink = text - (char *)0; // warning: [-Wnull-pointer-subtraction]
    sink = empty - empty; // warning: [-Wpointer-arith]
    sink = *(int *)0; // warning: [-Wnull-dereference]
    sink = *(volatile int *)0;
    number = number; // warning: [-Wself-assign]
    sink = table[letter]; // warning: [-Wchar-subscripts]
    sink = sizeof parameter; // warning: [-Wsizeof-array-argument]
    sink = sizeof pointer / sizeof *pointer; // warning: [-Wsizeof-pointer-div]
    sink = sizeof table / sizeof(short); // warning: [-Wsizeof-array-div]
    sink = sizeof table / (sizeof(short));
    sink = sizeof table / sizeof *table;
    sink = sizeof(table + 1); // warning: [-Wsizeof-array-decay]
    sink = sizeof number++; // warning: [-Wunevaluated-expression]
}

void places(struct tail *tail, struct wire *wire, void *raw) {
    sink = table[4]; // warning: [-Warray-bounds]
    sink = table[-1]; // warning: [-Warray-bounds]
    pointer = &table[4];
    pointer = &table[5]; // warning: [-Warray-bounds]
    pointer = table + 5; // warning: [-Warray-bounds-pointer-arithmetic]
    sink = grid[1][3]; // warning: [-Warray-bounds]
    sink = tail->head[2]; // warning: [-Warray-bounds]
    sink = tail->rest[2];
    pointer = &wire->length; // warning: [-Waddress-of-packed-member]
    raw = &wire->length;
    (void)*raw; // warning: [-Wvoid-ptr-dereference]
}

void order(int i, int j) {
    i = i++; // warning: [-Wunsequenced]
    table[i] = i++; // warning: [-Wunsequenced]
    sink = add(j++, j++); // warning: [-Wunsequenced]
    sink = ++i + i; // warning: [-Wunsequenced]
    i = add(i++, 0);
    sink = i++ && i++;
    sink = i++ ? i : j--;
    i = (i++, j);
    i += j++;
}

void discarded(int a, volatile int port) {
    a; // warning: [-Wunused-value]
    a == 1; // warning: [-Wunused-comparison]
    a + 1, test(); // warning: [-Wunused-value]
    a && test();
    inspect(a); // warning: [-Wunused-value]
    important(); // warning: [-Wunused-result]
    (void)important();
    (long)test(); // warning: [-Wunused-value]
    port;
}

int *escapes(int choice) {
    int local[2];
    static int kept;
    if (choice == 1) return local; // warning: [-Wreturn-stack-address]
    if (choice == 2) return &local[1]; // warning: [-Wreturn-stack-address]
    if (choice == 3) return (int[]){1}; // warning: [-Wreturn-stack-address]
    return choice ? &kept : &choice; // warning: [-Wreturn-stack-address]
}
