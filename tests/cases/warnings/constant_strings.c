// String literals are const on request.
// test: diagnostics
// flags: -Wwrite-strings
char *writable = "text"; // warning: [-Wincompatible-pointer-types-discards-qualifiers]
const char *readable = "text";
char copy[] = "text";
