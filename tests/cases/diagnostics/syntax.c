// The preprocessor and the parser report each mistake once and carry on.
// test: diagnostics
#define PAIR(a, b) a + b
#define BAD(a) #b // error: not followed by a macro parameter
#if 1 + // error: expected value
#endif
#frobnicate // error: invalid preprocessing directive
int broken(void) {
    int first = 1 // error: expected ';'
    int second = (first + ; // error: expected expression
    if (first { second = 2; } // error: expected ')'
    first = PAIR(1); // error: too few arguments
    return first + second + 09; // error: invalid digit '9'
}
long long long huge; // error: cannot combine 'long'
