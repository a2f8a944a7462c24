// A worker keeps counting in a block that the main thread frees.
// test: report
// flags: -fsanitize=address -pthread
// report: heap-use-after-free
#include "../planted.h"
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static volatile int rounds, stop;

static void *work(void *argument) {
    int *count = argument;
    while (!stop) {
        ++*count; // bug
        rounds++;
    }
    return 0;
}

int main(void) {
    pthread_t worker;
    int *count = calloc(1, sizeof *count);
    pthread_create(&worker, 0, work, count);
    while (!rounds) usleep(100);
    EITHER(free(count), );
    for (int before = rounds; rounds - before < 3;) usleep(100);
    stop = 1;
    pthread_join(worker, 0);
    EITHER(, free(count));
}
