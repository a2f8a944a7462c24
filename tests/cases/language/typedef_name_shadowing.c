// A typedef name stops being a type as soon as an inner declarator reuses it.
// test: run
typedef struct node { long payload[4]; } node;
typedef int count;

static int product(int count, int by) { return (count) * by; }

int main(void) {
    {
        node *node = (void *)sizeof node;
        if ((unsigned long)node != sizeof(void *)) return 1;
    }
    {
        char first = 1, count = 2;
        if (sizeof(count) != 1 || (count) - first != 1) return 2;
    }
    struct { count count; } holder = {6};
    goto count;
count:
    if (product(holder.count, 7) != 42) return 3;
    count restored = (count) - 1.5;
    return restored == -1 && sizeof(node) == 32 ? 0 : 4;
}
