// The shared library.
#include "scale.h"

int factor = 1;

int scale(int number) { return number * factor; }
