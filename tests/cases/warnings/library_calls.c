// The C library's functions with the wrong size, pointer or kind of number, and attributes that speak of arguments.
// test: diagnostics
// flags: -Wall
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
struct node { int value; } node;
char buffer[8];
int sink;
void joined(const char *first, ...) __attribute__((sentinel));
void three(int values[static 3]);
void marked(int *_Nonnull pointer);
int unprototyped();

void sizes(struct node *pointer, char *text, size_t length) {
    memset(pointer, 0, sizeof pointer); // warning: [-Wsizeof-pointer-memaccess]
    memset(pointer, 0, sizeof *pointer);
    memcpy(&node, pointer, sizeof(struct node *)); // warning: [-Wsizeof-pointer-memaccess] // warning: [-Wfortify-source]
    memset(&node, 0, sizeof &node); // warning: [-Wsizeof-pointer-memaccess] // warning: [-Wfortify-source]
    memset(buffer, sizeof buffer, 0); // warning: [-Wmemset-transposed-args]
    memset(buffer, sizeof buffer, 1); // warning: [-Wmemset-transposed-args]
    bzero(buffer, 0); // warning: [-Wsuspicious-bzero]
    sink = memcmp(buffer, text, length != 0); // warning: [-Wmemsize-comparison]
    strncat(buffer, text, sizeof buffer); // warning: [-Wstrncat-size]
    strncat(buffer, text, sizeof buffer - strlen(buffer)); // warning: [-Wstrncat-size]
    strncat(buffer, text, sizeof buffer - strlen(buffer) - 1);
}

void overflows(char *text) {
    memcpy(buffer, text, 9); // warning: [-Wfortify-source]
    memcpy(buffer + 4, text, 5); // warning: [-Wfortify-source]
    memcpy(buffer, text, 8);
    strncpy(buffer, text, 9); // warning: [-Wfortify-source]
    strcpy(buffer, "12345678"); // warning: [-Wfortify-source]
    strcpy(buffer, "1234567");
    __builtin___memcpy_chk(buffer, text, 9, 8); // warning: [-Wbuiltin-memcpy-chk-size]
    sprintf(buffer, "%8d", 1); // warning: [-Wformat-overflow]
    sprintf(buffer, "%7d", 1);
    sprintf(buffer, "%f", 1.0); // warning: [-Wformat-overflow]
    sprintf(buffer, "address %p", text); // warning: [-Wformat-overflow-non-kprintf]
    snprintf(buffer, 9, "%s", text); // warning: [-Wfortify-source]
    snprintf(buffer, 8, "value: %d", 1); // warning: [-Wformat-truncation]
    snprintf(buffer, 8, "address %p", text); // warning: [-Wformat-truncation-non-kprintf]
    sscanf(text, "%8s", buffer); // warning: [-Wfortify-source]
    sscanf(text, "%7s", buffer);
    if (sizeof(long) == 4) memcpy(buffer, text, 9);
}

void others(unsigned count, long wide, double real, char *text) {
    int two[2];
    free(buffer); // warning: [-Wfree-nonheap-object]
    free(&node); // warning: [-Wfree-nonheap-object]
    free(text);
    sink = abs(count); // warning: [-Wabsolute-value]
    sink = abs(wide); // warning: [-Wabsolute-value]
    sink = abs(real); // warning: [-Wabsolute-value]
    sink = fabs(sink); // warning: [-Wabsolute-value]
    sink = labs(sink);
    sink = strlen(NULL); // warning: [-Wnonnull]
    joined("a", "b"); // warning: [-Wsentinel]
    joined("a", 0); // warning: [-Wsentinel]
    joined("a", NULL);
    three(two); // warning: [-Warray-bounds]
    three(0); // warning: [-Wnonnull]
    marked(0); // warning: [-Wnonnull]
    unprototyped(1); // warning: [-Wdeprecated-non-prototype]
}
