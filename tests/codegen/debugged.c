// A program to look at in a debugger.
struct point { int x; unsigned flag : 3; double weights[2]; struct point *next; };
enum colour { RED, GREEN = 5 };
struct point origin = {1, 5, {0.5, 2}, &origin};
_Thread_local int per_thread = 11;
volatile int seed = 7;

__attribute__((noinline)) void stop(int value) { seed = value; }

static inline __attribute__((always_inline)) int scaled(int base) {
    int product = base * seed;
    stop(product);
    return product + base;
}

__attribute__((noinline)) int visit(struct point *at, enum colour colour, int count) {
    static short calls = 3;
    _Alignas(64) char name[4] = "abc";
    int lengths[count];
    lengths[0] = calls++;
    int total = scaled(count) + name[seed % 3] + lengths[seed % 1];
    return total + at->x + colour;
}

int main(void) { return visit(&origin, GREEN, seed - 1) == 0; }
