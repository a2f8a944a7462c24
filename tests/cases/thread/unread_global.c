// Two threads write a variable that nothing reads.
// test: report
// flags: -fsanitize=thread -pthread
// report: data race
#include "turns.h"

static int last;

static void act(long number) { last = number; } // bug
