// Narrow bit-fields promote to int, and stores convert first and then truncate.
// test: run
struct reg { unsigned mode : 5; int delta : 20; _Bool armed : 1; };

int main(void) {
    volatile unsigned short wide = 50000;
    volatile unsigned char byte = 240;
    struct reg r = {2, 0, 1};
    if (r.mode - 3 >= 0) return 1;
    if ((byte ? r.mode : r.mode) - 3 >= 0) return 2;
    r.delta = byte;
    if (r.delta != 240) return 3;
    r.delta += wide;
    if (r.delta != 50240) return 4;
    if ((r.mode = 37) != 5) return 5;
    r.mode = 31;
    if (r.mode++ != 31 || r.mode != 0) return 6;
    if (r.armed++ != 1 || r.armed != 1) return 7;
    return r.delta == 50240 ? 0 : 8;
}
