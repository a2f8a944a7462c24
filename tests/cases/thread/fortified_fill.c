// Under _FORTIFY_SOURCE, two threads fill one buffer.
// test: report
// flags: -fsanitize=thread -pthread -D_FORTIFY_SOURCE=2
// report: data race
#include "turns.h"
#include <string.h>

char buffer[32];
int length = 20;

static void act(long number) { memset(buffer, number, length); } // bug
