/* The compiler puts these in the place of the C library's functions, so they also serve a call through a pointer. */

#define LEAVING(result, name, parameters, arguments) \
    result name parameters; \
    SHARED result __sancc_wrap_##name parameters { \
        __sancc_before_leaving(); \
        return name arguments; \
    }

#ifdef WRAPS__exit
LEAVING(void, _exit, (int status), (status))
#endif
#ifdef WRAPS_quick_exit
LEAVING(void, quick_exit, (int status), (status))
#endif
#ifdef WRAPS_execv
LEAVING(int, execv, (const char *path, char *const *words), (path, words))
#endif
#ifdef WRAPS_execvp
LEAVING(int, execvp, (const char *name, char *const *words), (name, words))
#endif
#ifdef WRAPS_execve
LEAVING(int, execve, (const char *path, char *const *words, char *const *environment), (path, words, environment))
#endif
#ifdef WRAPS_execvpe
LEAVING(int, execvpe, (const char *name, char *const *words, char *const *environment), (name, words, environment))
#endif
#ifdef WRAPS_fexecve
LEAVING(int, fexecve, (int file, char *const *words, char *const *environment), (file, words, environment))
#endif
#ifdef WRAPS_execveat
LEAVING(int, execveat, (int folder, const char *path, char *const *words, char *const *environment, int flags),
        (folder, path, words, environment, flags))
#endif

#define MASKING(name) \
    int name(int how, const void *new, void *old); \
    SHARED int __sancc_wrap_##name(int how, const void *new, void *old) { \
        __sancc_drop_disguise(); \
        int status = name(how, new, old); \
        __sancc_disguise_mask(); \
        return status; \
    }

#ifdef WRAPS_sigprocmask
MASKING(sigprocmask)
#endif
#ifdef WRAPS_pthread_sigmask
MASKING(pthread_sigmask)
#endif

#ifdef WRAPS_daemon
int daemon(int keeps_folder, int keeps_files);
/* The parent ends within it. */
SHARED int __sancc_wrap_daemon(int keeps_folder, int keeps_files) {
    __sancc_write_counts(0);
    int status = daemon(keeps_folder, keeps_files);
    __sancc_after_fork();
    return status;
}
#endif

#ifdef WRAPS_fork
int fork(void);
SHARED int __sancc_wrap_fork(void) {
    int child = fork();
    __sancc_after_fork();
    return child;
}
#endif

#ifdef WRAPS_sigaltstack
int sigaltstack(const struct signal_stack *, struct signal_stack *);
SHARED int __sancc_wrap_sigaltstack(const struct signal_stack *new, struct signal_stack *old) {
    int status = sigaltstack(new, old);
    if (status == 0 && old && old->size == SIGNAL_STACK_SIZE)
        old->start = 0, old->is_disabled = 2, old->size = 0;
    return status;
}
#endif

