// A racing read whose value is dropped.
// test: report
// flags: -fsanitize=thread -pthread
// report: data race
#include "../planted.h"
#include <pthread.h>
#include <stdatomic.h>

static long shared;
static atomic_long turn;

static void *work(void *number) {
    // The threads take turns, which orders them for the sanitizer only with acquire and release.
    while (atomic_load_explicit(&turn, EITHER(memory_order_relaxed, memory_order_acquire)) != (long)number) {}
    if (number) { long unused = shared; } else shared = 1; // bug
    atomic_fetch_add_explicit(&turn, 1, EITHER(memory_order_relaxed, memory_order_release));
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
