// No runtime intercepts `strftime`.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-overflow
// report: WRITE of size 11
#include "../planted.h"
#include <time.h>

int main(void) {
    char date[EITHER(10, 11)];
    return !strftime(date, 11, "%Y-%m-%d", &(struct tm){.tm_year = 99, .tm_mday = 1}); // bug
}
