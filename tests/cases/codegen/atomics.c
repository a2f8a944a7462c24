// Atomic updates of each size lose nothing between threads.
// test: run
#include <assert.h>
#include <pthread.h>

enum { ROUNDS = 20001 };
static unsigned char small;
static unsigned short flipped;
static int lock, guarded;
static long down, exchanged;

static void *work(void *bit) {
    for (int round = 0; round < ROUNDS; round++) {
        __atomic_fetch_add(&small, 3, __ATOMIC_RELAXED);
        __atomic_fetch_xor(&flipped, (long)bit, __ATOMIC_SEQ_CST);
        __atomic_fetch_sub(&down, 1L << 33, __ATOMIC_ACQ_REL);
        long seen = 0;
        while (!__atomic_compare_exchange_n(&exchanged, &seen, seen + 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {}
        while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE)) {}
        guarded++;
        __atomic_store_n(&lock, 0, __ATOMIC_SEQ_CST);
    }
    return 0;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, work, (void *)0x100);
    work((void *)1);
    pthread_join(thread, 0);
    assert(small == (unsigned char)(6 * ROUNDS) && flipped == 0x101 && down == -(2L * ROUNDS << 33));
    assert(exchanged == 2 * ROUNDS && guarded == 2 * ROUNDS);
    assert(__atomic_fetch_nand(&flipped, 0x100, __ATOMIC_SEQ_CST) == 0x101 && flipped == 0xfeff);
}
