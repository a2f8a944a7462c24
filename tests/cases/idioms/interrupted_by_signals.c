// A handler passes bounds and unset padding of its own, in the midst of the program's calls.
// test: run
// flags: -fsanitize=thorough -fno-sanitize-recover=all
#include <signal.h>
#include <sys/time.h>

#define APART static __attribute__((noinline))
struct padded { char tag; int number; };
struct half { int first, unused; };
static volatile sig_atomic_t ticks;

APART int at(const char *text, int index) { return text[index]; }
APART struct padded padded(int number) { struct padded made; made.tag = 1, made.number = number; return made; }
APART struct half half(int number) { struct half made; made.first = number; return made; }
APART int tag_of(struct padded given) { return given.tag; }
APART int is_large(struct half given) { if (given.first > 7) return ticks = 0, 1; return 0; }

static void tick(int signal) {
    char small[2] = {0};
    ticks += at(small, 1) + tag_of(padded(signal));
}

int main(int argc, char **argv) {
    char large[64] = {0};
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, 0);
    while (ticks < 1500)
        if (at(large, 49 + argc) || is_large(half(argc))) return 1;
    signal(SIGALRM, SIG_IGN);
}
