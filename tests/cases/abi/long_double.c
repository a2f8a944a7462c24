// long double survives static initialization, return inside a struct and more than eight live values.
// test: run
// unit: -DONLY_CALLER
// unit: -DONLY_CALLEE
struct boxed { long double value; };

struct boxed halve(struct boxed in);

#ifndef ONLY_CALLER
struct boxed halve(struct boxed in) {
    in.value /= 2;
    return in;
}
#endif

#ifndef ONLY_CALLEE
static volatile long double table[] = {1.0L + 0x1p-60L, 6.0L};

int main(void) {
    struct boxed (*volatile call)(struct boxed) = halve;
    if (table[0] - 1.0L != 0x1p-60L) return 1;
    struct boxed six = {table[1]};
    for (int i = 0; i < 20; i++) call(six); /* A discarded result must leave the x87 stack. */
    if (call(six).value != 3.0L) return 2;
#define H call(six).value
    if (H - (H * 2 - (H * 3 - (H * 4 - (H * 5 - (H * 6 - (H * 7 - (H * 8 - (H * 9 - H * 10)))))))) != -15.0L)
        return 3;
    return 0;
}
#endif
