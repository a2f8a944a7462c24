// A length from outside carries a copy into the next member.
// test: report
// flags: -fsanitize=object-bounds
// report: intra-object-overflow
// report: WRITE of size 9
#include "../planted.h"
#include <stdlib.h>
#include <string.h>

struct session { long id; char token[8]; long expiry, owner; };

int main(int argc, char **argv) {
    struct session *session = calloc(1, sizeof *session);
    memcpy(session->token, "0123456789", argc + EITHER(8, 7)); // bug
    free(session);
}
