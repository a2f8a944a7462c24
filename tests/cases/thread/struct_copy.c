// Two threads assign a struct.
// test: report
// flags: -fsanitize=thread -pthread
// report: data race
#include "turns.h"

static struct { char text[40]; } current, blank;

static void act(long number) { current = blank; } // bug
