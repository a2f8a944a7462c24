// Macros of the main file that nothing expands or tests.
// test: diagnostics
// flags: -Wunused-macros
#include <limits.h>
#define EXPANDED 1
#define TESTED
#define ASKED
#define IDLE 1 // warning: [-Wunused-macros]
#define DROPPED // warning: [-Wunused-macros]
#undef DROPPED
#define UNCALLED(a) a // warning: [-Wunused-macros]
#ifdef TESTED
#if defined ASKED
int UNCALLED = EXPANDED;
#endif
#endif
