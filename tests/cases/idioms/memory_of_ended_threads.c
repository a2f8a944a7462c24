// The redzone of a thread-local array ends with its thread, even if the runtime does not clear it.
// test: run
// flags: -fsanitize=address -fsanitize-runtime=gcc
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

static _Thread_local char name[9];
static void *work(void *index) { return name[(long)index] = 1, index; }

int main(void) {
    enum { size = 1 << 20 };
    char *stack = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes), pthread_attr_setstack(&attributes, stack, size);
    if (pthread_create(&thread, &attributes, work, (void *)1) || pthread_join(thread, 0)) return 1;
    memset(stack, 1, size);
}
