// An unknown name is reported with the nearest one of its kind, unless a standard header declares it.
// test: diagnostics
typedef int number;
struct point { int width; };
int counter, size_x;
int uses(struct point *point) {
    numbr first; // error: did you mean 'number'?
    goto finsh; // error: did you mean 'finish'?
    point->widht = 1; // error: did you mean 'width'?
finish:
    return COUNTER; // error: did you mean 'counter'?
}
