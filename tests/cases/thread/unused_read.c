// A racing read whose value is dropped.
// test: report
// flags: -fsanitize=thread -pthread
// report: data race
#include "turns.h"

static long shared;

static void act(long number) { if (number) { long unused = shared; } else shared = 1; } // bug
