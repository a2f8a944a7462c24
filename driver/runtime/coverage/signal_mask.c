/* The kernel runs no handler for a fault whose signal is blocked, and many threads block every signal.
 *
 * Such a thread gets a mask in disguise: it leaves the faults open, and stands for one that blocks them. The disguise is
 * in the mask itself, so it goes to new threads and comes back with `siglongjmp`, as the mask does. Its sign is that
 * SIGSTKFLT, which nothing sends, is open although other signals that only `sigfillset` names are blocked. */

enum { SIGHUP = 1, SIGINT, SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGUSR1 = 10, SIGSEGV, SIGUSR2 };
enum { SIGPIPE = 13, SIGALRM, SIGTERM, SIGSTKFLT, SIGXCPU = 24, SIGXFSZ, SIGVTALRM, SIGPROF, SIGIO = 29, SIGPWR, SIGSYS };
enum { BLOCK, UNBLOCK, SET_MASK };
#define BIT(signal) (1ul << ((signal) - 1))
#define FAULTS (BIT(SIGILL) | BIT(SIGTRAP) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGSEGV) | BIT(SIGSYS))
#define DISGUISED (FAULTS | BIT(SIGSTKFLT))
#define UNNAMED (BIT(SIGPWR) | BIT(49) | BIT(55))

/* The mask that this one stands for. */
SHARED u64 __sancc_true_mask(u64 mask) {
    return (mask & (UNNAMED | BIT(SIGSTKFLT) | BIT(SIGSEGV))) == UNNAMED ? mask | DISGUISED : mask;
}

SHARED void __sancc_drop_disguise(void) {
    u64 mask, whole;
    SYSTEM(SYS_MASK, BLOCK, 0, &mask, 8);
    if ((whole = __sancc_true_mask(mask)) != mask)
        SYSTEM(SYS_MASK, SET_MASK, &whole, 0, 8);
}

SHARED int __sancc_stands_in(int signal);

SHARED void __sancc_disguise_mask(void) {
    u64 mask, open = BIT(SIGSTKFLT);
    SYSTEM(SYS_MASK, BLOCK, 0, &mask, 8);
    if (~mask & (UNNAMED | DISGUISED))
        return;
    for (int signal = 1; signal < 32; signal++)
        if (FAULTS & BIT(signal) && __sancc_stands_in(signal))
            open |= BIT(signal);
    if (open & BIT(SIGSEGV))
        SYSTEM(SYS_MASK, UNBLOCK, &open, 0, 8);
}

/* The start of the kernel's records for a handler. */
struct signal_details { int number, error, code; };
struct signal_context { u64 registers[37], mask; };

/* Whether the signal came only because of the disguise. A handler that passes a signal on may leave out the records,
 * which the kernel puts side by side. */
SHARED int __sancc_is_blocked(int signal, void *details, struct signal_context *context) {
    return FAULTS & BIT(signal) && details == context + 1 && __sancc_true_mask(context->mask) != context->mask;
}

/* A blocked signal that was sent, and is no fault, must wait. So it is sent again, and the disguise ends. */
SHARED int __sancc_put_off(int signal, struct signal_details *details, struct signal_context *context) {
    enum { SENT_TO_THREAD = -6 };
    if (!__sancc_is_blocked(signal, details, context) || details->code > 0)
        return 0;
    context->mask = __sancc_true_mask(context->mask);
    SYSTEM(SYS_MASK, BLOCK, &context->mask, 0, 8);
    long process = SYSTEM(SYS_PROCESS);
    if (details->code == SENT_TO_THREAD)
        SYSTEM(SYS_QUEUE_SIGNAL, process, SYSTEM(SYS_THREAD), signal, details);
    else if (SYSTEM(SYS_QUEUE_FOR_PROCESS, process, signal, details) != 0)
        SYSTEM(SYS_KILL, process, signal);
    return 1;
}
