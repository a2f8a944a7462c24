// `read` sets what it has read, and no more.
// test: report
// flags: -fsanitize=address,memory
// report: use-of-uninitialized-value
// report: allocation of 'reply'
#include "../planted.h"
#include <string.h>
#include <unistd.h>

int main(void) {
    int ends[2];
    char reply[16];
    if (pipe(ends) || write(ends[1], "OK 200", EITHER(3, 6)) < 0 || read(ends[0], reply, sizeof reply) < 0) return 1;
    if (memcmp(reply, "NO 404", 6) == 0) return 1;
    return memcmp(reply, "OK 200", 6); // bug
}
