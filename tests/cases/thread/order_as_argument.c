// The order of a flag's accesses is an argument.
// test: report
// flags: -fsanitize=thread -pthread -w
// report: data race
#include "../planted.h"
#include <pthread.h>
#include <stdatomic.h>

static int payload;
static _Atomic long ready;

static void *produce(void *order) {
    payload = 1;
    atomic_store_explicit(&ready, 1, *(memory_order *)order);
    return 0;
}

int main(void) {
    pthread_t producer;
    memory_order order = EITHER(memory_order_relaxed, memory_order_release);
    pthread_create(&producer, 0, produce, &order);
    while (!atomic_load_explicit(&ready, memory_order_acquire)) {}
    payload = 2; // bug
    pthread_join(producer, 0);
}
