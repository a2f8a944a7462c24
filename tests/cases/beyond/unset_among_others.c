// Of several unset values that are about, the report names the one that is used.
// test: report
// flags: -fsanitize=address,memory
// report: use-of-uninitialized-value
// report: allocation of 'wanted'
#include "../planted.h"
struct pair { long first, second; };

__attribute__((noinline)) static void leave_half(struct pair *pair) { pair->first = 0; }

__attribute__((noinline)) static int choose(struct pair *left, struct pair *right, long *kept) {
    long value = left->EITHER(second, first);
    *kept = right->second + 1;
    if (value > 3) return 1; // bug
    return 0;
}

int main(void) {
    struct pair wanted, other;
    long kept;
    leave_half(&wanted), leave_half(&other);
    return choose(&wanted, &other, &kept);
}
