// -pedantic names each extension, unless __extension__ excuses it.
// test: diagnostics
// flags: -std=c99 -pedantic
typedef int number;
typedef int number; // warning: redefinition of a typedef
int ones[4] = {[0 ... 3] = 1}; // warning: a range of indices
struct empty {}; // warning: without named members

int extensions(int value) {
    void *place = &&end; // warning: the address of a label
    switch (value) {
    case 1 ... 2: goto *place; // warning: a case range // warning: an indirect goto
    }
    value = ({ value; }); // warning: a statement expression
    value = __extension__ ({ value ?: 1; });
end:
    return value ?: 2; // warning: without a middle operand
}
