// Padding, spare bits and unused tails are copied, passed, sorted, moved and written out.
// test: run
// flags: -fsanitize=thorough -fno-sanitize-recover=all
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry { char tag; unsigned is_used : 1, kind : 3; long key; char name[21]; };
struct small { char tag; int number; };

static struct entry make(long key) {
    struct entry entry;
    entry.tag = 'e', entry.is_used = 1, entry.key = key;
    strcpy(entry.name, "n");
    return entry;
}

static struct small same(struct small small) { return small; }
static int by_key(const void *left, const void *right) { return ((const struct entry *)left)->key - ((const struct entry *)right)->key; }

int main(void) {
    struct entry *entries = malloc(3 * sizeof *entries), copy;
    entries[0] = make(9), entries[1] = make(4);
    char bytes[100];
    memcpy(bytes + 1, entries, sizeof copy), memmove(bytes + 6, bytes + 1, sizeof copy), memcpy(&copy, bytes + 6, sizeof copy);
    entries = realloc(entries, 50 * sizeof *entries);
    qsort(entries, 2, sizeof *entries, by_key);
    FILE *file = fopen("/dev/null", "w");
    fwrite(&copy, sizeof copy, 1, file), fclose(file);
    struct small small;
    small.tag = 1;
    int is_right = entries->key == 4 && copy.key == 9 && copy.is_used && strlen(copy.name) == 1 && same(small).tag;
    free(entries);
    return !is_right;
}
