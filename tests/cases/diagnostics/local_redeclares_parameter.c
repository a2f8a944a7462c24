// The outermost block of a function shares its scope with the parameters.
// test: diagnostics
long area(long side) {
    long side = 3; // error: redefinition of 'side'
    return side * side;
}
