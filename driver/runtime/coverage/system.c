/* What the coverage runtime needs of the kernel and the C library.
 *
 * It writes counts when the heap may be corrupt and any lock may be held, so it makes its system calls itself. That
 * also keeps them from the sanitizers' interceptors, and leaves errno alone. It includes no header, since a compilation
 * may have none. */

/* Every object with counters has a copy, and the linker keeps one for each program or library. */
#define SHARED __attribute__((weak, visibility("hidden")))
/* Not hidden: gold gives such a symbol an address even if nothing defines it. */
#define OPTIONAL __attribute__((weak))

typedef unsigned int u32;
typedef unsigned long u64;

enum {
    SYS_WRITE = 1, SYS_OPEN = 2, SYS_CLOSE = 3, SYS_SEEK = 8, SYS_MAP = 9, SYS_PROTECT = 10, SYS_UNMAP = 11,
    SYS_ACTION = 13, SYS_MASK = 14, SYS_READ_AT = 17, SYS_WRITE_AT = 18, SYS_YIELD = 24, SYS_PROCESS = 39,
    SYS_CLONE = 56, SYS_WAIT = 61, SYS_KILL = 62, SYS_CONTROL = 72, SYS_TRUNCATE = 77, SYS_MAKE_FOLDER = 83,
    SYS_QUEUE_FOR_PROCESS = 129, SYS_SIGNAL_STACK = 131, SYS_THREAD = 186, SYS_EXIT = 231, SYS_KILL_THREAD = 234,
    SYS_QUEUE_SIGNAL = 297,
};
enum { LONGEST_PATH = 4096 };

SHARED long __sancc_system(long number, long first, long second, long third, long fourth) {
    register long r10 __asm__("r10") = fourth, r8 __asm__("r8") = -1, r9 __asm__("r9") = 0;
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}
#define SYSTEM(...) SYSTEM_WITH_FOUR(__VA_ARGS__, 0, 0, 0, 0, 0)
#define SYSTEM_WITH_FOUR(number, a, b, c, d, ...) __sancc_system(number, (long)(a), (long)(b), (long)(c), (long)(d))

/* Private, anonymous and not reserved. Null if there is none. */
SHARED void *__sancc_map(long size) {
    long address = SYSTEM(SYS_MAP, 0, size, 3, 0x4022);
    return address < 0 ? 0 : (void *)address;
}

/* Copies as much as fits in a path, and gives the new length. */
SHARED long __sancc_append(char *path, long length, const char *text) {
    while (*text && length < LONGEST_PATH - 1)
        path[length++] = *text++;
    path[length] = 0;
    return length;
}

SHARED int __sancc_has_descriptor(void) {
    enum { ONLY_PATH = 012000000, TOO_MANY_FILES = -24 };
    long spare = SYSTEM(SYS_OPEN, "/", ONLY_PATH);
    SYSTEM(SYS_CLOSE, spare);
    return spare != TOO_MANY_FILES;
}

/* Makes the file and its folders if need be, and takes the lock that the runtimes of gcc and clang take. */
SHARED long __sancc_open_counts(char *path) {
    enum { READ_WRITE_CREATE = 02000102, WRITE_LOCK = 1, WAIT_FOR_LOCK = 7 };
    long file = SYSTEM(SYS_OPEN, path, READ_WRITE_CREATE, 0666);
    for (char *end = path + 1; file < 0 && end[-1]; end++)
        if (*end == '/') {
            *end = 0;
            SYSTEM(SYS_MAKE_FOLDER, path, 0777);
            *end = '/';
        } else if (!*end) {
            file = SYSTEM(SYS_OPEN, path, READ_WRITE_CREATE, 0666);
        }
    long whole_file[4] = {WRITE_LOCK, 0, 0, 0};
    SYSTEM(SYS_CONTROL, file, WAIT_FOR_LOCK, whole_file);
    return file;
}

/* Reads or writes all of it, or gives 0. */
SHARED int __sancc_transfer(long call, long file, void *bytes, long size, long offset) {
    for (long done = 0, more; done < size; done += more)
        if ((more = SYSTEM(call, file, (char *)bytes + done, size - done, offset + done)) <= 0)
            return 0;
    return 1;
}

SHARED void __sancc_report_lost_counts(const char *path) {
    char line[LONGEST_PATH];
    long length = __sancc_append(line, __sancc_append(line, 0, "coverage: cannot write the counts to "), path);
    line[length] = '\n';
    SYSTEM(SYS_WRITE, 2, line, length + 1);
}
