// A write past a static array that nothing reads, with a section for each global.
// test: report
// flags: -fsanitize=address -fdata-sections -Wl,--gc-sections
// report: global-buffer-overflow
#include "../planted.h"

static char log_line[12];

int main(void) {
    for (int i = 0; i < EITHER(13, 12); i++) log_line[i] = '-'; // bug
}
