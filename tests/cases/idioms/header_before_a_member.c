// A fixed step back leads from an array member to what lies before it.
// test: run
// flags: -fsanitize=thorough -fno-sanitize-recover=all
#include <stddef.h>
#include <string.h>

struct text { int length; char bytes[16]; int capacity; };

static int length(char *bytes) { return ((int *)bytes)[-1] + *(int *)(bytes - sizeof(int)); }

static int capacity(char *bytes) {
    struct text copy;
    memcpy(&copy, bytes - offsetof(struct text, bytes), sizeof copy);
    return copy.capacity;
}

int main(void) {
    struct text text = {1, "a", 16};
    return length(text.bytes) + capacity(text.bytes) != 18;
}
