// A load that only some rounds make is not made for the others, even within its array.
// test: run
// not-by-clang: it loads the whole array
#include <sys/mman.h>
_Alignas(4096) int numbers[2048];
char is_wanted[2048] = {[7] = 1};
int main(int count, char **arguments) {
    numbers[7] = count;
    if (mprotect(numbers + 1024, 4096, PROT_NONE)) return 2;
    int sum = 0;
    for (int i = 0; i < 2048; i++)
        if (is_wanted[i]) sum += numbers[i];
    return sum != count;
}
