// Each thread has a redzone after its own copy of an array.
// test: report
// flags: -fsanitize=address -pthread
// report: global-buffer-overflow
#include "../planted.h"
#include <pthread.h>

static _Thread_local char line[13], other[13];
static void (*volatile end)(char *, long);

static void put_end(char *text, long length) { text[length] = 0; } // bug
static void *work(void *length) { return end(line, (long)length), end(other, 12), length; }

int main(void) {
    pthread_t thread;
    end = put_end;
    work((void *)12);
    for (long length = 11; length < EITHER(14, 13); length++) pthread_create(&thread, 0, work, (void *)length), pthread_join(thread, 0);
}
