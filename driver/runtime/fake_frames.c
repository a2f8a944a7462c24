// Retires the fake frames that a `longjmp` has abandoned.
//
// ASan's runtime would do so before it hands out the next one, but it tests some 32,000 flags one at a time. That takes
// longer than most runs of a fuzz target that rejects its input by `longjmp`. This does the same work a vector at a time.

typedef unsigned long word;
typedef word two_words __attribute__((vector_size(16)));

enum { class_count = 11, smallest_frame_log = 6, flags_offset = 4096, shadow_offset = 0x7fff8000 };

// As compiler-rt and GCC have it, in old and new versions. A flag for each frame follows, and then the frames, class by class.
struct fake_stack {
    word next_frame[class_count];
    word class_size_log;
    _Bool needs_sweep;
};

struct fake_stack *__asan_get_current_fake_stack(void);
word __asan_addr_is_in_fake_stack(struct fake_stack *stack, char *address, char **start, char **end);
void __asan_set_shadow_f5(word shadow, word size);
int *__errno_location(void);
word pthread_self(void);
// Before glibc 2.34, a program may lack them.
int pthread_getattr_np(word thread, void *attributes) __attribute__((weak));
int pthread_attr_getstack(void *attributes, word *lowest, word *size) __attribute__((weak));
int pthread_attr_destroy(void *attributes) __attribute__((weak));

// Gives the lowest address of the thread's own stack, if that holds this one. Other stacks are the runtime's to judge.
static word bottom_under(word address) {
    static _Thread_local word lowest, size;
    static _Thread_local _Bool has_asked;
    if (!has_asked && pthread_getattr_np) {
        has_asked = 1;
        word attributes[8];
        int error = *__errno_location();
        if (pthread_getattr_np(pthread_self(), attributes) == 0) {
            pthread_attr_getstack(attributes, &lowest, &size);
            pthread_attr_destroy(attributes);
        }
        *__errno_location() = error;
    }
    return address - lowest < size ? lowest : 0;
}

// Retires the frame of a flag that is set, if its function's place on the real stack lies between these two. Says whether
// the runtime agrees on where that frame and its flag are.
static _Bool sweep_frame(struct fake_stack *stack, word index, word bottom, word top) {
    char *flags = (char *)stack + flags_offset, *flag = flags + index;
    word count = 1ul << (stack->class_size_log - smallest_frame_log), size = 1 << smallest_frame_log;
    char *class_start = flags + 2 * count, *end = 0;
    for (; index >= count && count; count /= 2, size *= 2) index -= count, class_start += count * size;
    char *frame = class_start + index * size;
    word real_stack = __asan_addr_is_in_fake_stack(stack, frame, 0, &end);
    if (end != frame + size || ((char **)end)[-1] != flag) return 0;
    if (bottom < real_stack && real_stack < top) {
        __asan_set_shadow_f5(((word)frame >> 3) + shadow_offset, size >> 3);
        *flag = 0;
    }
    return 1;
}

// It is called after `setjmp`, with the result.
__attribute__((weak, noinline, visibility("hidden"))) void __sancc_sweep_fake_frames(int has_jumped) {
    struct fake_stack *stack = has_jumped ? __asan_get_current_fake_stack() : 0;
    if (!stack || !stack->needs_sweep || stack->class_size_log < 16 || stack->class_size_log > 28) return;
    word top = (word)__builtin_frame_address(0), bottom = bottom_under(top);
    if (!bottom) return;
    char *flags = (char *)stack + flags_offset;
    word count = 2ul << (stack->class_size_log - smallest_frame_log);
    for (word first = 0; first < count; first += 8 * sizeof(two_words)) {
        two_words *some = (two_words *)(flags + first);
        two_words any = some[0] | some[1] | some[2] | some[3] | some[4] | some[5] | some[6] | some[7];
        if (!(any[0] | any[1])) continue;
        for (word index = first; index < first + 8 * sizeof(two_words); index++)
            if (flags[index] && !sweep_frame(stack, index, bottom, top)) return;
    }
    stack->needs_sweep = 0;
}
