// The read is unused once the link has inlined it.
// test: report
// flags: -fsanitize=hwaddress -fsanitize-hwaddress-experimental-aliasing
// report: SEGV
// unit: -DOTHER=0
// unit: -DOTHER=1
#include "../planted.h"
int at(const int *cells, int index);
#if OTHER
int at(const int *cells, int index) { return cells[index]; } // bug
#else
int main(int argc, char **argv) { at(EITHER(0, &argc), 0); }
#endif
