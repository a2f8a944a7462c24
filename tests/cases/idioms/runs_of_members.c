// Several members are cleared or copied at once, from the first of them.
// test: run
// flags: -fsanitize=thorough -fno-sanitize-recover=all
#include <stddef.h>
#include <string.h>

struct state { char magic[4]; int line; char token[8]; long depth, limit; };
#define RUN (offsetof(struct state, limit) - offsetof(struct state, token))

static void clear(void *start, size_t size) { memset(start, 0, size); }

int main(int argc, char **argv) {
    struct state first = {"abc", 1, "word", 2, 3}, second = {0};
    char saved[sizeof first];
    memcpy(second.token, first.token, RUN);
    memcpy(saved, first.magic, sizeof first);
    memset(first.token, 0, RUN);
    memset(first.token, 0, (char *)&first.limit - first.token);
    memset(&first.line, 0, RUN + 4 * argc);
    memset(&first.token, 0, RUN * argc);
    memset(first.token, 0, RUN * argc);
    clear(first.magic, offsetof(struct state, limit));
    memcpy(first.token + 8, saved, argc - 1);
    return first.depth + second.depth + first.limit != 5;
}
