// Flexible arrays, the values of enumerators, and lengths that are folded.
// test: diagnostics
struct flexible { int count; int values[]; };
struct overlapping { struct flexible first; int second; }; // warning: [-Wgnu-variable-sized-type-not-at-end]
struct last { int first; struct flexible second; };
struct nested { struct last first; int second; }; // warning: [-Wgnu-variable-sized-type-not-at-end]
union either { struct flexible first; int second; };
enum { LARGEST = 2147483647,
       BEYOND }; // warning: 'BEYOND' overflows the type
enum too_wide { NEGATIVE = -1, HUGE = 0xffffffffffffffff }; // warning: [-Wenum-too-large]
enum __attribute__((flag_enum)) flags { READ = 1, WRITE = 2, BOTH = 3, NEITHER = ~3,
                                        STRAY = 5 }; // warning: [-Wflag-enum]
const int length = 3;
int folded[length]; // warning: [-Wgnu-folding-constant]
int computed[(int)(1.5 * 2)]; // warning: [-Wgnu-folding-constant]
int cast_literal[(int)2.0];
int measured[sizeof length + LARGEST % 2];
void takes(struct unseen *pointer); // warning: [-Wvisibility]
