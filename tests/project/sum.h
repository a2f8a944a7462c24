#include <stddef.h>
int sum(const int *numbers, size_t count);
