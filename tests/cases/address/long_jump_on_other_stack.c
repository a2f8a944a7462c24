// A `longjmp` on one stack retires no frame of another, whichever lies higher, and leaves `errno` alone.
// test: run
// flags: -fsanitize=address -pthread
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <ucontext.h>

static _Thread_local ucontext_t own, other;
static _Thread_local char *volatile held[2];

static void jump(void) {
    jmp_buf handler;
    errno = EDOM;
    if (!setjmp(handler)) longjmp(handler, 1);
    if (errno != EDOM || *held[0] != 'a' || *held[1] != 'b') abort();
}

static void coroutine(void) {
    char text[40] = "b";
    held[1] = text;
    jump();
    swapcontext(&other, &own);
    jump();
}

static void *work(void *stack) {
    char text[40] = "a";
    held[0] = text;
    getcontext(&other);
    other.uc_stack = (stack_t){.ss_sp = stack, .ss_size = 1 << 18}, other.uc_link = &own;
    makecontext(&other, coroutine, 0);
    swapcontext(&own, &other);
    jump();
    swapcontext(&own, &other);
    return 0;
}

int main(void) {
    static char stack[1 << 18];
    pthread_t thread;
    work(stack);
    return pthread_create(&thread, 0, work, stack) || pthread_join(thread, 0);
}
