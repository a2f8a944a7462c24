// test: run
// Each part of an unlikely `|` gets a branch, and the values that meet after it stay right.

__attribute__((noinline)) int pick(int a, int b, int c, int *seen) {
    _Bool low = (a < 0) | (b < 0);
    int result = a;
    if (__builtin_expect(low | (c > 9), 0)) goto out;
    result = b + c;
    *seen += 1;
out:
    if (__builtin_expect(low, 0)) *seen += 10;
    return result;
}

__attribute__((noinline)) int skip(const int *cells) {
    int count = 0;
    do count++;
    while (__builtin_expect((cells[count] == 1) | (cells[count] == count), 0));
    return count;
}

int main(void) {
    int seen = 0;
    if (pick(1, 2, 3, &seen) != 5 || seen != 1) return 1;
    if (pick(-1, 2, 3, &seen) != -1 || seen != 11) return 2;
    if (pick(4, -2, 3, &seen) != 4 || seen != 21) return 3;
    if (pick(6, 2, 30, &seen) != 6 || seen != 21) return 4;
    return skip((int[]){0, 1, 2, 1, 4, 0}) != 5;
}
