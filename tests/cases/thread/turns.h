// Runs `act` on two threads that take turns. The sanitizer sees them as ordered only with acquire and release.
#include "../planted.h"
#include <pthread.h>
#include <stdatomic.h>

static void act(long number);
static atomic_long turn;

static void *work(void *number) {
    while (atomic_load_explicit(&turn, EITHER(memory_order_relaxed, memory_order_acquire)) != (long)number) {}
    act((long)number);
    atomic_fetch_add_explicit(&turn, 1, EITHER(memory_order_relaxed, memory_order_release));
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
