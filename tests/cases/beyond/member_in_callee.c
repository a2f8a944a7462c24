// Bounds follow a pointer through variables, a choice and two calls.
// test: report
// flags: -fsanitize=object-bounds
// report: intra-object-overflow
// report: WRITE of size 1
#include "../planted.h"
struct login { char user[6], host[6]; int level; };

void pad(char *next, int count) {
    while (count--) *next++ = ' '; // bug
}

static void blank(char *text, int count) { pad(text + 1, count - 1); }

int main(int argc, char **argv) {
    static struct login login;
    char *field = argc > 1 ? login.user : login.host;
    blank(field, EITHER(7, 6));
    return login.level;
}
