/* Ends in the way that its argument names, after three calls of `marked`. */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void __sanitizer_set_death_callback(void (*)(void));
static volatile int sink, *volatile nowhere;
void marked(void);

static void say(const char *text) { sink = write(1, text, strlen(text)); }
static void says(int signal) { say("handled "); }
static void exits(int signal) { says(signal); _exit(7); }
static void raises(int number) { says(number); signal(number, SIG_DFL); raise(number); }
static void faults(int signal) { says(signal); *nowhere = 1; }
static void dies(void) { say("dying "); }
static int deeper(volatile char *outer) { volatile char frame[256]; return deeper(frame) + *outer; }
static void *overflow(void *unused) { return (void *)(long)deeper(""); }
static void *races(void *unused) { sink++; return 0; }
static void *traps(void *unused) { __builtin_trap(); }

/* Blocks or unblocks every signal, and tells of the mask before and of a signal that waits. */
static void mask_all(int how) {
    sigset_t all, old, waiting;
    sigfillset(&all), sigpending(&waiting);
    say(sigismember(&waiting, SIGSEGV) ? "waiting " : "");
    pthread_sigmask(how, &all, &old);
    say(sigismember(&old, SIGSEGV) ? "closed " : "open ");
    say(sigismember(&old, SIGSTKFLT) ? "closed " : "open ");
}

static void on(int signal, void (*handler)(int), int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
    sigaction(signal, &action, &old);
    say(old.sa_handler == SIG_DFL && !old.sa_flags ? "default " : "taken ");
    sigaction(signal, 0, &old);
    say(old.sa_handler == handler ? "own " : "foreign ");
}

int main(int count, char **arguments) {
#define IS(name) (strcmp(arguments[1], name) == 0)
    pthread_t thread;
    int is_child = IS("child-exits") || IS("child-execs") || IS("child-crashes") || IS("child-returns");
    if (is_child && fork()) return wait(0), 0;
    marked(), marked();
    if (is_child) {
        if (IS("child-exits")) marked(), _exit(0);
        if (IS("child-execs")) marked(), execl("/bin/true", "true", NULL);
        if (IS("child-crashes")) marked(), abort();
    }
    if (IS("daemon")) daemon(1, 1), marked(), _exit(0);
    marked();
    if (IS("again")) on(SIGSEGV, faults, 0), *nowhere = 1;
    if (IS("ignored")) signal(SIGABRT, SIG_IGN), abort();
    if (IS("descriptors")) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16});
        while (dup(1) >= 0) {}
        abort();
    }
    static void (*volatile leave)(int) = _exit;
    if (IS("full")) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16});
        while (dup(1) >= 0) {}
        return 0;
    }
    if (IS("blocked")) mask_all(SIG_BLOCK), mask_all(SIG_BLOCK), *nowhere = 1;
    if (IS("worker")) mask_all(SIG_BLOCK), pthread_create(&thread, 0, traps, 0), pthread_join(thread, 0);
    if (IS("unheard")) on(SIGSEGV, exits, 0), mask_all(SIG_BLOCK), *nowhere = 1;
    if (IS("waits")) mask_all(SIG_BLOCK), kill(getpid(), SIGSEGV), mask_all(SIG_BLOCK), mask_all(SIG_UNBLOCK);
    if (IS("waits-handled")) on(SIGSEGV, exits, 0), mask_all(SIG_BLOCK), raise(SIGSEGV), mask_all(SIG_UNBLOCK);
    if (IS("jumps")) {
        static sigjmp_buf back;
        on(SIGSEGV, exits, 0);
        if (!sigsetjmp(back, 1)) mask_all(SIG_BLOCK), siglongjmp(back, 1);
        *nowhere = 1;
    }
    if (IS("all-but-faults")) {
        sigset_t most;
        sigfillset(&most), sigdelset(&most, SIGSEGV), sigprocmask(SIG_SETMASK, &most, 0);
        on(SIGSEGV, exits, 0), *nowhere = 1;
    }
    if (IS("hands-on")) mask_all(SIG_BLOCK), execlp("grep", "grep", "-q", "^SigBlk:.*feff$", "/proc/self/status", NULL);
    if (IS("term")) kill(getpid(), SIGTERM);
    if (IS("alarm")) ualarm(1000, 0), pause();
    if (IS("pipe")) {
        int ends[2];
        sink = pipe(ends), close(ends[0]), sink = write(ends[1], "", 1);
    }
    if (IS("term-raises")) on(SIGTERM, raises, 0), raise(SIGTERM);
    if (IS("term-twice")) on(SIGTERM, says, SA_RESETHAND), raise(SIGTERM), raise(SIGTERM);
    if (IS("term-ignored")) on(SIGTERM, SIG_IGN, 0), raise(SIGTERM);
    static int (*volatile replace)(const char *, char *const *, char *const *) = execvpe;
    if (IS("exec-pointer")) replace("true", arguments, environ);
    if (IS("pointer")) leave(9);
    if (IS("exits")) on(SIGSEGV, exits, 0);
    if (IS("raises")) on(SIGSEGV, raises, 0);
    if (IS("once")) on(SIGSEGV, says, SA_RESETHAND);
    if (IS("exits") || IS("raises") || IS("once") || IS("null")) *nowhere = 1;
    if (IS("returns")) on(SIGABRT, says, 0);
    if (IS("returns") || IS("abort")) abort();
    if (IS("goes-on")) on(SIGABRT, says, 0), raise(SIGABRT);
    if (IS("divide")) sink = count / sink;
    if (IS("trap")) __builtin_trap();
    if (IS("killed")) kill(getpid(), SIGBUS);
    if (IS("overflow")) overflow(0);
    if (IS("thread")) pthread_create(&thread, 0, overflow, 0), pthread_join(thread, 0);
    if (IS("_exit")) _exit(9);
    if (IS("exec")) execl("/bin/true", "true", NULL);
    char *volatile block = malloc(2000);
    if (IS("heap")) {
        /* With a second thread, malloc aborts while it holds its lock. */
        pthread_create(&thread, 0, races, 0), pthread_join(thread, 0);
        memset(block, 0xff, 2020), block = malloc(5000);
    }
#ifdef SANITIZED
    if (IS("callback")) __sanitizer_set_death_callback(dies);
    if (IS("callback") || IS("beyond")) block[2000] = 1;
    if (IS("unset")) sink = *block ? puts("a") : 0;
    if (IS("signed")) sink = 0x7fffffff + count;
    if (IS("race")) pthread_create(&thread, 0, races, 0), usleep(50000), sink++, pthread_join(thread, 0);
    if (IS("leak")) block = 0;
#endif
    free(block);
}
