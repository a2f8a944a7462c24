// GCC's runtime serves too.
// test: report
// flags: -fsanitize=thread -pthread -fsanitize-runtime=gcc
// report: data race
#include "turns.h"

static short count;

static void act(long number) { count++; } // bug
