// A function returns, though the type of the pointer that it is called through says that it will not.
// test: report
// flags: -w -fsanitize=undefined -fno-sanitize-recover=all
// report: execution reached an unreachable program point
#include "../planted.h"
#include <stdlib.h>

typedef void (*Failure)(int) __attribute__((noreturn));

static void fail(int status) { EITHER(, exit(status)); }

int main(void) {
    Failure failure = (Failure)fail;
    failure(0); // bug
}
