// A page that was just written is unmapped and then read, for nothing.
// test: report
// flags: -fsanitize=address
// report: SEGV
#include "../planted.h"
#include <sys/mman.h>

int main(void) {
    char *page = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    page[0] = 1;
    EITHER(munmap(page, 4096), );
    char kind = page[1]; // bug
    (void)kind;
}
