// __builtin_dump_struct prints what clang's does.
// test: run
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct all {
    int number;
    unsigned bits : 3, : 2;
    const char *text;
    struct inner { float ratio; } inner;
    unsigned char byte;
    union { long long anonymous; };
} all[] = {{-1, 2, "x", {1.5}, 200, {7}}};

static void append(char *text, const char *format, ...) {
    va_list list;
    va_start(list, format);
    vsprintf(text + strlen(text), format, list);
}

int main(void) {
    const char *expected =
        "struct all {\n"
        "  int number = -1\n"
        "  unsigned int bits : 3 = 2\n"
        "  const char * text = \"x\"\n"
        "  struct inner inner = {\n"
        "    float ratio = 1.500000\n"
        "  }\n"
        "  unsigned char byte = 200\n"
        "  long long anonymous = 7\n"
        "}\n";
    char text[400] = "";
    struct all *next = all;
    __builtin_dump_struct(next++, append, text);
    return next != all + 1 || strcmp(text, expected);
}
