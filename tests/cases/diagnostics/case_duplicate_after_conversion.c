// Two case labels are equal once converted to the controlling type.
// test: diagnostics
int pick(unsigned code) {
    switch (code) {
    case 4294967295u: return 1;
    case -1: return 2; // error: duplicate case value
    }
    return 0;
}
