/* Gives each thread that the program starts a stack for signals, so that counts survive the overflow of its own. */

struct thread_start { void *(*run)(void *), *argument; };

int pthread_create(void *thread, const void *attributes, void *(*run)(void *), void *argument);
int pthread_key_create(u32 *key, void (*destructor)(void *)), pthread_key_delete(u32 key);
int pthread_setspecific(u32 key, const void *value), pthread_once(int *state, void (*run)(void));

SHARED u32 __sancc_stack_key;
SHARED int __sancc_stack_key_state;

SHARED void __sancc_remove_signal_stack(void *start) {
    struct signal_stack stack, none = {0, 2, 0};
    if (SYSTEM(SYS_SIGNAL_STACK, 0, &stack) == 0 && (stack.start != start || SYSTEM(SYS_SIGNAL_STACK, &none, 0) == 0))
        SYSTEM(SYS_UNMAP, start, SIGNAL_STACK_SIZE);
}

SHARED void __sancc_delete_stack_key(void) {
    pthread_key_delete(__sancc_stack_key);
}

SHARED void __sancc_create_stack_key(void) {
    if (pthread_key_create(&__sancc_stack_key, __sancc_remove_signal_stack) == 0)
        __sancc_module.stop_threads = __sancc_delete_stack_key;
}

/* It jumps to the thread's function, so it leaves no frame in a backtrace, or in a library that is unloaded. */
SHARED void *__sancc_start_thread(void *page) {
    struct thread_start start = *(struct thread_start *)page;
    SYSTEM(SYS_UNMAP, page, sizeof start);
    pthread_setspecific(__sancc_stack_key, __sancc_add_signal_stack());
    __sancc_disguise_mask();
    __attribute__((musttail)) return start.run(start.argument);
}

SHARED int __sancc_create_thread(void *thread, const void *attributes, void *(*run)(void *), void *argument) {
    struct thread_start *start = 0;
    /* A sanitizer's runtime has handlers and stacks of its own. */
    if (__sancc_catches_overflow() && !__sanitizer_set_death_callback) {
        pthread_once(&__sancc_stack_key_state, __sancc_create_stack_key);
        start = __sancc_module.stop_threads ? __sancc_map(sizeof *start) : 0;
    }
    if (!start)
        __attribute__((musttail)) return pthread_create(thread, attributes, run, argument);
    start->run = run, start->argument = argument;
    int error = pthread_create(thread, attributes, __sancc_start_thread, start);
    if (error)
        SYSTEM(SYS_UNMAP, start, sizeof *start);
    return error;
}
