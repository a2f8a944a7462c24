// Prints a report and ends the program as the sanitizers' runtimes do, through their public functions.
//
// So it goes where theirs go, a fuzzer saves its input, and options such as `exitcode` and `abort_on_error` hold. Nothing
// here calls a function of the C library that they intercept.

typedef unsigned long word;
typedef unsigned char byte;

// These are in every runtime.
void __sanitizer_symbolize_pc(word pc, const char *format, char *text, word size);
void __sanitizer_report_error_summary(const char *text);
void __sanitizer_set_report_fd(long file);
// One of these is.
void __sanitizer_finish_switch_fiber(void *fake_stack, void *bottom, void *size) __attribute__((weak));
void __ubsan_handle_builtin_unreachable(void *place) __attribute__((weak));

int _Unwind_Backtrace(int visit(void *context, void *state), void *state);
word _Unwind_GetIP(void *context);
_Noreturn void abort(void);

#define CALLER ((word)__builtin_return_address(0))

enum { call_open = 2, call_mmap = 9, call_yield = 24, call_madvise = 28, call_getpid = 39, call_execve = 59 };

static long system_call(long number, long a, long b, long c, long d) {
    register long fourth __asm__("r10") = d, no_file __asm__("r8") = -1, offset __asm__("r9") = 0;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(no_file), "r"(offset) : "rcx", "r11", "memory");
    return number;
}

enum { most_frames = 64 };

struct stack {
    word count, frames[most_frames];
};

// Only one thread reports at a time, and these are its.
static _Bool is_reporting;
static char message[4096], symbols[4096];
static word message_length;

static void add(const char *text) {
    while (*text && message_length < sizeof message - 1) message[message_length++] = *text++;
}

static void add_number(word number, word base) {
    if (number >= base) add_number(number / base, base);
    add((char[]){"0123456789abcdef"[number % base], 0});
}

static void add_signed(long number) {
    if (number < 0) add("-");
    add_number(number < 0 ? -(word)number : (word)number, 10);
}

static void add_address(word address) { add("0x"), add_number(address, 16); }

static void end_line(void) {
    message[message_length] = 0, message_length = 0;
    __sanitizer_report_error_summary(message);
}

static void start_report(const char *heading) {
    while (__atomic_test_and_set(&is_reporting, __ATOMIC_ACQUIRE)) system_call(call_yield, 0, 0, 0, 0);
    add("=="), add_number(system_call(call_getpid, 0, 0, 0, 0), 10), add("=="), add(heading);
}

static int note_frame(void *context, void *state) {
    struct stack *stack = state;
    word pc = _Unwind_GetIP(context);
    // The frames before the first that is known are this runtime's.
    if (pc && (stack->count || pc == stack->frames[0])) stack->frames[stack->count++] = pc;
    return stack->count == most_frames;
}

static void print_stack(const word *frames, word count) {
    for (word index = 0, number = 0; index < count; index++) {
        // It gives one string for each function that is inlined there, and then an empty one.
        __sanitizer_symbolize_pc(frames[index], "%p %F %L", symbols, sizeof symbols - 1);
        for (const char *text = symbols; *text; text++) {
            add("    #"), add_number(number++, 10), add(" "), add(text), end_line();
            while (*text) text++;
        }
    }
    end_line();
}

static void print_stack_from(word pc) {
    static struct stack stack;
    stack.count = 0, stack.frames[0] = pc;
    _Unwind_Backtrace(note_frame, &stack);
    print_stack(stack.frames, stack.count ? stack.count : 1);
}

// The runtimes have no public way to die. So one is given a reason of its own, and may not say it.
_Noreturn static void die(void) {
    enum { write_only = 1 };
    __sanitizer_set_report_fd(system_call(call_open, (long)"/dev/null", write_only, 0, 0));
    if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(0, 0, 0);
    static struct { const char *file; unsigned line, column; } nowhere = {"", 1, 1};
    if (__ubsan_handle_builtin_unreachable) __ubsan_handle_builtin_unreachable(&nowhere);
    abort();
}

static void end_report(const char *tool, const char *kind, word pc, _Bool recovers) {
    __sanitizer_symbolize_pc(pc, "%L %F", symbols, sizeof symbols - 1);
    add("SUMMARY: "), add(tool), add(": "), add(kind), add(" "), add(symbols), end_line();
    if (!recovers) die();
    __atomic_clear(&is_reporting, __ATOMIC_RELEASE);
}

// A program that goes on after reports gets one for each place.
static _Bool is_first_at(word pc) {
    static word places[1024];
    for (word index = 0; index < sizeof places / sizeof *places; index++) {
        word known = 0;
        if (__atomic_compare_exchange_n(&places[index], &known, pc, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) break;
        if (known == pc) return 0;
    }
    return 1;
}
