// test: run
// flags: -fsanitize=thread -pthread
// The runtime has no entry for an atomic maximum, but must see the order that one gives.
#include <pthread.h>

static int stage, message;

static void *send(void *unused) {
    message = 7;
    __atomic_fetch_max(&stage, 1, __ATOMIC_RELEASE);
    return unused;
}

int main(void) {
    pthread_t sender;
    pthread_create(&sender, NULL, send, NULL);
    while (__atomic_fetch_min(&stage, 1, __ATOMIC_ACQUIRE) == 0) {}
    int received = message;
    pthread_join(sender, NULL);
    return received != 7;
}
