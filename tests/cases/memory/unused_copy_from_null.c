// A copy that nothing reads still faults.
// test: report
// flags: -fsanitize=memory
// report: SEGV
#include "../planted.h"
#include <string.h>
long sound, *volatile source = EITHER(0, &sound);
int main(void) {
    long unused;
    memcpy(&unused, source, sizeof unused); // bug
}
