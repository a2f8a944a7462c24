// The last array of an inner struct ends where the outer struct goes on.
// test: report
// flags: -fsanitize=object-bounds
// report: intra-object-overflow
// report: offset 12 of member 'slots' of 'struct queue', which has 12 bytes
#include "../planted.h"
struct queue { int used, slots[3]; };
struct worker { struct queue queue; int is_done; };

int main(int argc, char **argv) {
    struct worker worker = {0};
    while (worker.queue.used < argc + EITHER(3, 2)) worker.queue.slots[worker.queue.used++] = 1; // bug
    return worker.is_done;
}
