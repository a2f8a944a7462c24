// Jumps run cleanups and free variable arrays; GNU's statement forms work.
// test: run
#include "check.h"

static int trail;
static void note(int *digit) { trail = trail * 10 + *digit; }
#define GUARD(name, digit) __attribute__((cleanup(note))) int name = digit

static int leave(int how) {
    GUARD(outer, 1);
    for (;;) {
        GUARD(inner, 2);
        if (how == 0) break;
        if (how == 1) goto done;
        return trail;
    }
done:
    return 7;
}

static void leave_many(int how) {
    GUARD(a, 1); GUARD(b, 0); GUARD(c, 0); GUARD(d, 0); GUARD(e, 0);
    {
        GUARD(f, 0); GUARD(g, 0); GUARD(h, 0); GUARD(i, 0); GUARD(j, 0); GUARD(k, 0); GUARD(l, 0); GUARD(m, 0); GUARD(n, 0);
        if (how) goto done;
        GUARD(o, 0);
        goto done;
    }
done:
    a = 3;
}

static int classify(long value) {
    switch (value) {
        int skipped;
    case -5 ... 5: skipped = 1; return skipped;
    case 1000 ... 1L << 40: return 2;
    default: while (value > 100) { case 7: return 3; }
    }
    return 4;
}

static int interpret(const char *code) {
    static const int offsets[] = {0, &&twice - &&add, &&stop - &&add};
    int sum = 0;
    goto *(&&add + offsets[*code++ - '0']);
add: sum += 1; goto *(&&add + offsets[*code++ - '0']);
twice: sum *= 2; goto *(&&add + offsets[*code++ - '0']);
stop: return sum;
}

static long corner(int rows, int columns, long grid[rows][columns]) { return grid[rows - 1][columns - 1] + sizeof *grid; }
static double old_style(small, real) char small; float real; { return small + real; }
void never_defined(void);

int main(void) {
    CHECK(leave(0) == 7 && leave(1) == 7 && leave(2) == 2121 && trail == 212121);
    for (int how = 0; how < 2; how++) {
        trail = 0;
        leave_many(how);
        CHECK(trail == 3);
    }
    CHECK(classify(-5) == 1 && classify(1L << 39) == 2 && classify(7) == 3 && classify(500) == 3 && classify(6) == 4);
    CHECK(interpret("00112") == 8 && old_style(257, 0.5) == 1.5);
    for (volatile int round = 0; round < 100000; round++) {
        volatile char scratch[1000 + round % 2];
        scratch[0] = 1;
        if (scratch[0]) continue;
    }
    int rows = 2, calls = 0;
    long grid[rows][rows + 1];
    grid[1][2] = 100;
    CHECK(corner(2, 3, grid) == 124 && sizeof(int[rows++]) == 8 && rows == 3);
    CHECK((++calls ?: 9) == 1 && ({ __label__ out; int value = 1; goto out; value = 2; out: value; }) == 1);
    if (sizeof(int) == 3) never_defined();
    return 0;
}
