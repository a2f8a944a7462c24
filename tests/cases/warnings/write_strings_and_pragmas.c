// The command line decides the type of string literals, whatever pragmas govern the macros of the file.
// test: diagnostics
// flags: -Wwrite-strings
#define NAME "name"
char *loud = NAME; // warning: discards
#pragma GCC diagnostic ignored "-Wincompatible-pointer-types-discards-qualifiers"
char *quiet = NAME;
_Static_assert(_Generic(NAME, const char *: 1, default: 0), "the literal is constant");
