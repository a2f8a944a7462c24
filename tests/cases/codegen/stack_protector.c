// An overrun of a local array is caught on return.
// test: report
// flags: -fstack-protector
// report: stack smashing detected
#ifdef FIXED
#define LENGTH 16
#else
#define LENGTH 32
#endif

int main(void) {
    char buffer[16];
    volatile char *volatile cursor = buffer;
    for (volatile int index = 0; index < LENGTH; index++) cursor[index] = 'x';
    return 0;
}
