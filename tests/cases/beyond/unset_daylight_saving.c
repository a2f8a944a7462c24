// mktime looks at tm_isdst.
// test: report
// flags: -fsanitize=address,memory
// report: use-of-uninitialized-value
#include "../planted.h"
#include <time.h>

int main(void) {
    struct tm date;
    date.tm_year = 100, date.tm_mon = date.tm_mday = date.tm_hour = date.tm_min = date.tm_sec = 1;
    EITHER(date.tm_wday, date.tm_isdst) = -1;
    return mktime(&date) < 0 || date.tm_yday != 31; // bug
}
