/* Writes the counts of the program and of all its libraries when the process is about to end without `exit`.
 *
 * Writing also clears the counters, so it may happen any number of times. The compiler puts a call of one of the hooks
 * here beside each call that ends or replaces the process, or that sets a signal's action. */

#define CRASHES (FAULTS | BIT(SIGABRT))
/* The other signals that end a process by default, and can be caught. */
#define TERMINATIONS (BIT(SIGHUP) | BIT(SIGINT) | BIT(SIGQUIT) | BIT(SIGUSR1) | BIT(SIGUSR2) | BIT(SIGPIPE) | BIT(SIGALRM) \
    | BIT(SIGTERM) | BIT(SIGXCPU) | BIT(SIGXFSZ) | BIT(SIGVTALRM) | BIT(SIGPROF) | BIT(SIGIO) | BIT(SIGPWR))
#define IS_WATCHED(signal) ((signal) > 0 && (signal) < 32 && (__sancc_process->watched & BIT(signal)))
#define SA_SIGINFO 4ul
#define SA_RESTORER 0x04000000ul
#define SA_ONSTACK 0x08000000ul
#define SA_RESETHAND 0x80000000ul
/* The default action may come after it. */
#define IS_LAST_HANDLER(signal, action) ((signal) == SIGABRT || ((action).flags & SA_RESETHAND))

typedef void handler(int signal, void *details, void *context);
#define SIG_IGN ((handler *)1)

/* As the kernel has them. */
struct action { handler *run; u64 flags; void (*restorer)(void); u64 mask; };

/* A program or a library. */
struct module {
    struct module *next;
    void (*write_arcs)(void), (*clear_arcs)(void), (*write_regions)(void), (*clear_regions)(void), (*stop_threads)(void);
    /* Those of the first module serve the process. */
    handler *on_crash, *before_handler;
    void (*restorer)(void), (*on_death)(void), (*leave)(int status);
};

struct process {
    struct module *modules;
    /* The thread that holds the lock. */
    int holder;
    /* Whose counts these are. A child has a copy of its parent's, unless they were cleared. */
    long owner;
    /* The signals that we may stand in for, and the actions that ours have replaced. */
    u64 watched;
    struct action replaced[32];
    /* The signals whose handler we stood in for and have not put back, and how often such a handler has run. */
    u64 wrapped_handlers, handled_count;
    /* Where libFuzzer finds `_Exit`, if that is not ours already, and what it found there. */
    void (**exit_slot)(int), (*own_exit)(int);
    void (*own_death_callback)(void);
    int has_death_callback, has_report_callback;
};

SHARED struct module __sancc_module;
SHARED struct process *__sancc_process;

OPTIONAL int LLVMFuzzerRunDriver(), __afl_manual_init(), HF_ITER();
/* libFuzzer leaves alone a signal that has a handler. Its own handlers end in `_Exit`. */
#define HAS_LIBFUZZER (LLVMFuzzerRunDriver && !__afl_manual_init && !HF_ITER)

OPTIONAL void __sanitizer_set_death_callback(void (*)(void)), __asan_set_error_report_callback(void (*)(void));
/* The public function has room for one callback, which libFuzzer takes. This one is there in a static runtime. */
OPTIONAL _Bool add_die_callback(void (*)(void)) __asm__("_ZN11__sanitizer14AddDieCallbackEPFvvE");

/* glibc's `pthread_atfork`, which needs no other library. It forgets the functions of a library that is unloaded. */
OPTIONAL int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void), void *library);
OPTIONAL extern void *__dso_handle;

/* Gives the mask of signals to restore. */
SHARED u64 __sancc_lock(void) {
    u64 all = -1, mask;
    SYSTEM(SYS_MASK, SET_MASK, &all, &mask, 8);
    int own = SYSTEM(SYS_THREAD), holder = 0;
    while (!__atomic_compare_exchange_n(&__sancc_process->holder, &holder, own, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        /* The holder may have stayed behind in a parent. */
        if (SYSTEM(SYS_KILL_THREAD, SYSTEM(SYS_PROCESS), holder, 0) == 0)
            holder = SYSTEM(SYS_YIELD);
    return mask;
}

SHARED void __sancc_unlock(u64 mask) {
    __atomic_store_n(&__sancc_process->holder, 0, __ATOMIC_RELEASE);
    SYSTEM(SYS_MASK, SET_MASK, &mask, 0, 8);
}

SHARED void __sancc_clear_module(struct module *module, int with_regions) {
    if (module->clear_arcs)
        module->clear_arcs();
    if (with_regions && module->clear_regions)
        module->clear_regions();
}

/* If no descriptor is left, a copy of the process does the writing, since it may close one. It sends no signal. */
SHARED void __sancc_write_module(struct module *module) {
    enum { ANY_KIND_OF_CHILD = 0x40000000 };
    long copy = __sancc_has_descriptor() ? -1 : SYSTEM(SYS_CLONE);
    if (copy > 0) {
        SYSTEM(SYS_WAIT, copy, 0, ANY_KIND_OF_CHILD);
        __sancc_clear_module(module, module->write_regions != 0);
        return;
    }
    if (copy == 0)
        SYSTEM(SYS_CLOSE, 0);
    if (module->write_arcs)
        module->write_arcs();
    if (module->write_regions)
        module->write_regions();
    if (copy == 0)
        SYSTEM(SYS_EXIT, 0);
}

/* Short of a crash, a child does not write what its parent will. */
SHARED void __sancc_write_counts(int is_crash) {
    if (!__sancc_process)
        return;
    u64 mask = __sancc_lock();
    long own = SYSTEM(SYS_PROCESS);
    /* A crash's signal is blocked while the program's handler runs. */
    u64 blocked = __sancc_true_mask(mask) & CRASHES;
    is_crash |= blocked && blocked != CRASHES;
    for (struct module *module = __sancc_process->modules; module; module = module->next)
        if (is_crash || own == __sancc_process->owner)
            __sancc_write_module(module);
    __sancc_unlock(mask);
}

/* Another program would inherit the mask. */
SHARED void __sancc_before_leaving(void) {
    __sancc_write_counts(0);
    __sancc_drop_disguise();
}

SHARED __attribute__((noreturn)) void __sancc_leave(int status) {
    __sancc_write_counts(0);
    for (;;)
        SYSTEM(SYS_EXIT, status);
}

SHARED __attribute__((noreturn)) void _Exit(int status) {
    __sancc_leave(status);
}

SHARED void __sancc_after_fork(void) {
    long own = SYSTEM(SYS_PROCESS);
    if (!__sancc_process || own == __sancc_process->owner)
        return;
    __sancc_process->owner = own;
    /* A region's count is worked out from others, so the child needs those of the calls that it will return from. */
    for (struct module *module = __sancc_process->modules; module; module = module->next)
        __sancc_clear_module(module, 0);
}

SHARED int __sancc_stands_in(int signal) {
    struct module *first = __sancc_process ? __sancc_process->modules : 0;
    struct action action;
    return first && IS_WATCHED(signal) && SYSTEM(SYS_ACTION, signal, 0, &action, 8) == 0
        && (action.run == first->on_crash || action.run == first->before_handler);
}

/* Puts back the action that the program knows of. */
SHARED void __sancc_before_action(int signal) {
    if (__sancc_stands_in(signal)) {
        SYSTEM(SYS_ACTION, signal, &__sancc_process->replaced[signal], 0, 8);
        __sancc_process->wrapped_handlers &= ~BIT(signal);
    }
}

/* Stands in for the default action, and for a handler, after which or within which that may come unannounced. */
SHARED void __sancc_after_action(int signal) {
    struct module *first = __sancc_process ? __sancc_process->modules : 0;
    struct action action;
    if (!first || !IS_WATCHED(signal) || SYSTEM(SYS_ACTION, signal, 0, &action, 8) != 0 || action.run == SIG_IGN
        || action.run == first->on_crash || action.run == first->before_handler)
        return;
    /* A sanitizer's handler tells us itself. And one that was set behind our back may pass the signal on to ours. */
    int needs_no_help = !IS_LAST_HANDLER(signal, action) && (__sanitizer_set_death_callback || TERMINATIONS & BIT(signal));
    if (action.run ? needs_no_help || (__sancc_process->wrapped_handlers & BIT(signal))
                   : HAS_LIBFUZZER && signal != SIGTRAP && signal != SIGSYS)
        return;
    __sancc_process->replaced[signal] = action;
    __sancc_process->wrapped_handlers &= ~BIT(signal);
    if (action.run) {
        __sancc_process->wrapped_handlers |= BIT(signal);
        action.run = first->before_handler, action.flags |= SA_SIGINFO;
    } else {
        action.run = first->on_crash, action.restorer = first->restorer;
        action.flags = SA_SIGINFO | SA_ONSTACK | SA_RESTORER, action.mask = -1;
    }
    SYSTEM(SYS_ACTION, signal, &action, 0, 8);
}

/* The signal comes again as this returns, so the process dies with the registers and the details of the first. */
SHARED void __sancc_on_crash(int signal, void *details, void *context) {
    if (__sancc_put_off(signal, details, context))
        return;
    __sancc_write_counts((CRASHES & BIT(signal)) != 0);
    struct action fatal = {0};
    SYSTEM(SYS_ACTION, signal, &fatal, 0, 8);
    long process = SYSTEM(SYS_PROCESS), thread = SYSTEM(SYS_THREAD);
    if (SYSTEM(SYS_QUEUE_SIGNAL, process, thread, signal, details) != 0)
        SYSTEM(SYS_KILL_THREAD, process, thread, signal);
}

SHARED void __sancc_before_handler(int signal, void *details, void *context) {
    if (__sancc_is_blocked(signal, details, context)) {
        __sancc_on_crash(signal, details, context);
        return;
    }
    handler *run = __sancc_process->replaced[signal].run;
    if (__sancc_process->replaced[signal].flags & SA_RESETHAND)
        __sancc_after_action(signal);
    /* A fault within the handler kills at once. But a program that lives on faults cannot wait for a write at each. */
    u64 count = CRASHES & BIT(signal) ? ++__sancc_process->handled_count : 0;
    if (count && (count < 16 || !(count & (count - 1))) && __sancc_has_room_to_write())
        __sancc_write_counts(0);
    run(signal, details, context);
    if (signal == SIGABRT)
        __sancc_write_counts(1);
}

SHARED __attribute__((naked)) void __sancc_return_from_signal(void) {
    __asm__("movq $15, %rax; syscall");
}

SHARED void __sancc_on_report(void) {
    __sancc_write_counts(1);
}

SHARED void __sancc_on_death(void) {
    if (__sancc_process->own_death_callback)
        __sancc_process->own_death_callback();
    __sancc_write_counts(1);
}

SHARED void __sancc_set_death_callback(void (*callback)(void)) {
    if (__sancc_process && __sancc_process->has_death_callback)
        __sancc_process->own_death_callback = callback;
    else if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(callback);
}

/* Gives the first module's functions to the kernel and to the sanitizer, or takes ours back if none is left. */
SHARED void __sancc_take_over(void) {
    struct module *first = __sancc_process->modules;
    for (int signal = 1; signal < 32; signal++) {
        /* A host's handlers, such as a virtual machine's, are left as they are. */
        struct action action;
        if (SYSTEM(SYS_ACTION, signal, 0, &action, 8) == 0 && (!action.run || IS_LAST_HANDLER(signal, action)))
            __sancc_after_action(signal);
    }
    if (__sancc_process->exit_slot)
        *__sancc_process->exit_slot = first ? first->leave : __sancc_process->own_exit;
    if (__sancc_process->has_death_callback)
        __sanitizer_set_death_callback(first ? first->on_death : __sancc_process->own_death_callback);
    if (__sancc_process->has_report_callback)
        __asan_set_error_report_callback(first ? first->on_death : 0);
}

SHARED int __sancc_catches_overflow(void) {
    struct action action;
    return __sancc_process && __sancc_process->modules && SYSTEM(SYS_ACTION, SIGSEGV, 0, &action, 8) == 0
        && action.run == __sancc_process->modules->on_crash;
}

SHARED int __sancc_find_process(struct loaded_file *file, u64 size, void *unused) {
    const struct note *note = __sancc_find_note(file);
    return note && (__sancc_process = *(struct process **)((char *)note + note->distance));
}

SHARED __attribute__((constructor(99))) void __sancc_start_coverage(void) {
    if (__sancc_process)
        return;
    if (!dl_iterate_phdr(__sancc_find_process, 0)) {
        if (!(__sancc_process = __sancc_map(sizeof(struct process))))
            return;
        __sancc_process->owner = SYSTEM(SYS_PROCESS);
        /* Libraries such as ncurses and Python's take a signal only if it has no handler. And process 1 ignores these. */
        int may_watch_all = __sancc_process->owner != 1 && !dl_iterate_phdr(__sancc_sets_actions_unwatched, 0);
        __sancc_process->watched = CRASHES | (may_watch_all ? TERMINATIONS : 0);
        /* A library does not export its `_Exit`, so a fuzzer without counters is pointed to it. */
        void (**slot)(int) = 0;
        if (HAS_LIBFUZZER)
            dl_iterate_phdr(__sancc_find_exit_slot, &slot);
        if (slot && SYSTEM(SYS_PROTECT, (u64)slot & -4096, 4096, 3) == 0)
            __sancc_process->exit_slot = slot, __sancc_process->own_exit = *slot;
        __sancc_process->has_death_callback = !add_die_callback && !HAS_LIBFUZZER && __sanitizer_set_death_callback;
        __sancc_process->has_report_callback = !add_die_callback && HAS_LIBFUZZER && __asan_set_error_report_callback;
    }
    __sancc_module.on_crash = __sancc_on_crash, __sancc_module.before_handler = __sancc_before_handler;
    __sancc_module.restorer = __sancc_return_from_signal, __sancc_module.on_death = __sancc_on_death;
    __sancc_module.leave = __sancc_leave;
    u64 mask = __sancc_lock();
    struct module **last = &__sancc_process->modules;
    while (*last)
        last = &(*last)->next;
    *last = &__sancc_module;
    __sancc_unlock(mask);
    if (add_die_callback)
        add_die_callback(__sancc_on_report);
    if (last == &__sancc_process->modules)
        __sancc_take_over();
    if (__sancc_catches_overflow())
        __sancc_add_signal_stack();
    if (__register_atfork && &__dso_handle)
        __register_atfork(0, 0, __sancc_after_fork, __dso_handle);
}

/* After every destructor of the program's own. The code here may be about to be unloaded. */
SHARED __attribute__((destructor(99))) void __sancc_stop_coverage(void) {
    if (!__sancc_process || !__sancc_module.on_crash)
        return;
    u64 mask = __sancc_lock();
    if (__sancc_module.write_arcs)
        __sancc_write_module(&(struct module){.write_arcs = __sancc_module.write_arcs, .clear_arcs = __sancc_module.clear_arcs});
    struct module **link = &__sancc_process->modules;
    int is_first = *link == &__sancc_module;
    for (int signal = 1; is_first && signal < 32; signal++)
        __sancc_before_action(signal);
    while (*link != &__sancc_module)
        link = &(*link)->next;
    *link = __sancc_module.next, __sancc_module.on_crash = 0;
    __sancc_unlock(mask);
    if (is_first)
        __sancc_take_over();
    if (__sancc_module.stop_threads)
        __sancc_module.stop_threads();
}
