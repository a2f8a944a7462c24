// A compound literal dies with its block, also when `break` leaves that.
// test: report
// flags: -fsanitize=address
// report: stack-use-after-scope
#include "../planted.h"
struct size { int width, height; };

int main(int argc, char **argv) {
    const struct size *chosen = &(struct size){1, 0};
    for (int tries = 0; tries < 3; tries++) {
        if (tries < argc) continue;
        EITHER(chosen =, (void)) &(struct size){80, tries};
        break;
    }
    return chosen->height; // bug
}
