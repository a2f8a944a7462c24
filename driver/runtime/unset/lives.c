// The starts and ends of the lives of blocks, frames and the process.

int __sanitizer_install_malloc_and_free_hooks(void allocated(word block, word size), void freed(word block));
int __sanitizer_get_ownership(word block);
word __sanitizer_get_allocated_size(word block);
word pthread_self(void);

// Only the start of a larger block is unset. The program may never touch the rest, and so not pay for it.
enum { most_unset_in_block = 1 << 24 };

static void make_fresh(word block, word first, word size) {
    size = least(size, most_unset_in_block);
    if (block && first < size) make_unset(block + first, size - first, origin_of_block(block));
}

ENTRY __sancc_unset_fresh(word block, word size) { make_fresh(block, 0, size); }

// A `realloc` in progress. The shadows must move while both blocks are still the thread's.
static THREAD_LOCAL struct {
    word from, to, size, kept;
} move;

ENTRY __sancc_unset_moving(word block) { move.from = block, move.to = 0, move.kept = block ? -1ul : 0; }

ENTRY __sancc_unset_moved(word block, word size) { move.from = 0, make_fresh(block, move.kept, size); }

static void allocated(word block, word size) {
    if (move.from) move.to = block, move.size = size;
}

static void freed(word block) {
    // ASan is about to report any other.
    if (!__sanitizer_get_ownership(block)) return;
    word size = __sanitizer_get_allocated_size(block);
    if (block == move.from && move.to) {
        move.kept = least(size, move.size);
        word first = first_unset(block, move.kept);
        // The pattern is still in place, and will show what was written over it.
        for (word offset = first & -origin_granule; first < move.kept && offset < move.kept; offset += origin_granule) {
            two_words bits = *(two_words *)shadow_of(block + offset);
            if (bits[0] | bits[1]) *(two_words *)shadow_of(move.to + offset) = bits, *origin_of(move.to + offset) = *origin_of(block + offset);
        }
        define(move.to + move.kept, -move.kept % origin_granule);
    }
    define(block, size);
}

// Where the stack was at the latest call that does not return.
static THREAD_LOCAL word deepest;
enum { most_abandoned = 1 << 23 };

ENTRY __sancc_unset_leaving(void) { deepest = (word)__builtin_frame_address(0); }

// After `setjmp`, the frames below are no one's.
ENTRY __sancc_unset_landed(void) {
    word top = (word)__builtin_frame_address(0) + 16, size = top - deepest;
    if (size < most_abandoned) define(deepest, size);
    deepest = 0;
}

// glibc keeps a thread's descriptor above its stack.
ENTRY __sancc_unset_ending_thread(void) {
    word bottom = (word)__builtin_frame_address(0), size = pthread_self() - bottom;
    if (size < most_abandoned) define(bottom, size);
}

// Without a limit on the stack, the kernel puts the libraries where the shadow is to go.
static void start_again_with_a_limit(char **arguments, char **environment) {
    enum { call_getrlimit = 97, call_setrlimit = 160, stack = 3 };
    word limits[2] = {0, 0}, most = 1ul << 36;
    system_call(call_getrlimit, stack, (long)limits, 0, 0);
    if (limits[0] <= most) return;
    limits[0] = most;
    if (system_call(call_setrlimit, stack, (long)limits, 0, 0) == 0)
        system_call(call_execve, (long)"/proc/self/exe", (long)arguments, (long)environment, 0);
}

static void start(int count, char **arguments, char **environment) {
    enum { read_write = 3, private_anonymous = 0x22, no_reserve = 0x4000, fixed_if_free = 0x100000 };
    enum { no_huge_pages = 15, dont_dump = 16, call_write = 1, call_exit_group = 231 };
    word size = END_OF_MAPPED - FIRST_MAPPED;
    if ((word)system_call(call_mmap, FIRST_MAPPED, size, read_write, private_anonymous | no_reserve | fixed_if_free) != FIRST_MAPPED) {
        start_again_with_a_limit(arguments, environment);
        static const char text[] = "MemorySanitizer: cannot map the shadow of -fsanitize=address,memory. Is there a 'ulimit -v'?\n";
        system_call(call_write, 2, (long)text, sizeof text - 1, 0);
        system_call(call_exit_group, 1, 0, 0, 0);
    }
    system_call(call_madvise, FIRST_MAPPED, size, no_huge_pages, 0);
    system_call(call_madvise, FIRST_MAPPED, size, dont_dump, 0);
    __sanitizer_install_malloc_and_free_hooks(allocated, freed);
}

__attribute__((used, section(".preinit_array"))) static void (*const start_first)(int, char **, char **) = start;

// Each module calls it, and so does not load into a program that has no shadow.
void __sancc_unset_init(void) {}
