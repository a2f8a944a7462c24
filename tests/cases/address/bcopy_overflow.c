// The runtime has no interceptor for `bcopy`.
// test: report
// flags: -fsanitize=address
// report: stack-buffer-overflow
#include "../planted.h"
#include <strings.h>

int main(int argc, char **argv) {
    char source[32] = "a", target[16];
    bcopy(source, target, EITHER(16, 15) + argc); // bug
    return target[0] != 'a';
}
