// The two function types differ only in structs that have no tag.
// test: report
// flags: -fsanitize=undefined -fno-sanitize-recover=all
// report: through pointer to incorrect function type
#include "../planted.h"

typedef struct { int width; } Shape;
typedef struct { int width; } Circle;

static int draw(Circle *circle) { return 0; }

int main(void) {
    int (*call)(EITHER(Shape, Circle) *) = (void *)draw;
    return call(0); // bug
}
