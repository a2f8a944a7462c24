// Chooses between a planted bug and its correction.
#ifdef FIXED
#define EITHER(bug, correction) correction
#else
#define EITHER(bug, correction) bug
#endif
