// A redzone's zeros do not end a string, though they are in the data by the time of the link.
// test: report
// flags: -fsanitize=address
// report: global-buffer-overflow
#include "../planted.h"
#include <string.h>
static const char magic[EITHER(4, 5)] = "RIFF";
volatile long sink;
int main(void) { sink = strlen(magic); } // bug
