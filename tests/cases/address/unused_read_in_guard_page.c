// The byte beside one that is read lies in the next page.
// test: report
// flags: -fsanitize=address
// report: SEGV
#include "../planted.h"
#include <sys/mman.h>
int main(void) {
    char *pages = mmap(0, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *last = pages + EITHER(4095, 4094);
    mprotect(pages + 4096, 4096, PROT_NONE);
    int used = last[0];
    int unused = last[1]; // bug
    return used;
}
