// typeof names an undeclared identifier and must not fall back to int.
// test: diagnostics
int size(void) {
    __typeof__(missing + 1) copy = 0; // error: undeclared identifier 'missing'
    return sizeof copy;
}
