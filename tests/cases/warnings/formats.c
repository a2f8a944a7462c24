// Formats of printf and scanf, and their arguments.
// test: diagnostics
// flags: -Wall -Wformat=2
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>
const char *translated(const char *text) __attribute__((format_arg(1)));
static const char shared[] = "%d";

void types(int number, long wide, size_t size, char letter, short half, float single, char *text, int64_t exact) {
    printf("%d %u %x %ld %zu %c %hhd %hd %f %s %p %%", number, number, letter, wide, size, letter, number, half, single, text, text);
    printf("%" PRId64 " %m %ls %lc", exact, L"wide", L'w');
    printf("%d", wide); // warning: [-Wformat]
    printf("%lld", wide); // warning: [-Wformat]
    printf("%d", size); // warning: [-Wformat]
    printf("%s", number); // warning: [-Wformat]
    printf("%f", number); // warning: [-Wformat]
    printf("%Lf", single); // warning: [-Wformat]
    printf("%p", number); // warning: [-Wformat]
    printf("%ls", text); // warning: [-Wformat]
    printf("%c", number > 0); // warning: [-Wformat]
    printf("%*d", size, number); // warning: [-Wformat]
    printf("%d\n"
           "%s\n",
           number,
           number); // warning: [-Wformat]
    scanf("%d %ld %hhd %f %9s %*d %[^]]", &number, &wide, &letter, &single, text, text);
    scanf("%d", number); // warning: [-Wformat]
    scanf("%d", &half); // warning: [-Wformat]
    scanf("%lf", &single); // warning: [-Wformat]
    scanf("%0d", &number); // warning: [-Wformat]
    scanf("%[abc", text); // warning: [-Wformat]
}

void specifiers(int number, char *text) {
    printf("%d\n"
           "%d\n", number); // warning: [-Wformat-insufficient-args]
    printf("%d", number, number); // warning: [-Wformat-extra-args]
    printf("%y", number); // warning: [-Wformat-invalid-specifier]
    printf("100%"); // warning: [-Wformat]
    printf("%hs", text); // warning: [-Wformat]
    printf("%#d", number); // warning: [-Wformat]
    printf("%05s", text); // warning: [-Wformat]
    printf("%-05d", number); // warning: [-Wformat]
    printf("%.3c", number); // warning: [-Wformat]
    printf("a\0%d", number); // warning: [-Wformat]
    printf("", number); // warning: [-Wformat-zero-length]
    printf("%2$s %1$d", number, text);
    printf("%1$s", number); // warning: [-Wformat]
    printf("%1$d %d", number, number); // warning: [-Wformat]
    printf("%2$d", number); // warning: [-Wformat]
}

void sources(int number, char *text, va_list list) {
    const char own[] = "%s";
    printf(text); // warning: [-Wformat-security]
    printf(text, number); // warning: [-Wformat-nonliteral]
    vprintf(text, list); // warning: [-Wformat-nonliteral]
    vprintf("%y", list); // warning: [-Wformat-invalid-specifier]
    printf(shared, text); // warning: [-Wformat]
    printf(own, number); // warning: [-Wformat]
    printf(own, text);
    printf(number ? "%d" : "none", number);
    printf(number ? "%d" : "%s", number); // warning: [-Wformat]
    printf(translated("%s"), number); // warning: [-Wformat]
}

__attribute__((format(printf, 1, 2))) void passes_on(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
    va_end(list);
}
