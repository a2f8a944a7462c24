// Runs each generated loop with many counts, on arrays that touch unmapped pages or overlap, and prints a checksum.
// With PLANT, some elements are off limits or unset, and each run prints its first report instead.
int printf(const char *, ...);
void *mmap(void *, unsigned long, int, int, int, long);
int mprotect(void *, unsigned long, int);
int _setjmp(void *) __attribute__((returns_twice));
void _longjmp(void *, int) __attribute__((noreturn));

#define PAIR(x, y, result) ({ __auto_type first = (x); __auto_type second = (y); result; })
#define LEAST(x, y) PAIR(x, y, first < second ? first : second)
#define LEAST_OR_SAME(x, y) PAIR(x, y, first >= second ? second : first)
#define MOST(x, y) PAIR(x, y, first > second ? first : second)
#define CLAMP(x, low, high) PAIR(x, 0, first < low ? low : first > high ? high : first)
#define CLAMP_DOWN(x, low, high) PAIR(x, 0, first >= high ? high : first <= low ? low : first)
#define ABSOLUTE(x) PAIR(x, 0, first < 0 ? -first : first)
#define ROTATE(x) PAIR((unsigned)(x), 0, first << 5 | first >> 27)
#define SWAP(x) PAIR((unsigned)(x), 0, first << 24 | (first & 0xff00) << 8 | (first >> 8 & 0xff00) | first >> 24)
#define WHOLE(x) PAIR(x, 0, (first > -2000) & (first < 2000) ? first : 0)

enum { PAGE = 4096, ROOM = 4 * PAGE, MARGIN = 192 };
static int table[512], limit;

typedef struct { int size, is_float, stride, lowest, highest; } Array;
typedef struct {
    unsigned long (*run)(void *, void *, void *, int, int);
    int may_overlap, fixed_count;
    Array arrays[3];
} Kernel;

// Which NaN an operation gives is not defined.
static unsigned long of_float(double number) {
    union { double number; unsigned long bits; } both = {number};
    return number == number ? both.bits : 1;
}

#include "kernels.h"

#define PLAIN __attribute__((noinline, optnone, no_sanitize("address"))) static
static unsigned long state = 1, sum;

PLAIN unsigned long next(void) { return state ^= state << 13, state ^= state >> 7, state ^= state << 17; }

PLAIN void fill(char *start, char *end, Array *array) {
    static const unsigned long corners[] = {0, -1, 1, 127, 128, 255, 0x7fff, 0x8000, 0x7fffffff, 0x80000000, 1ul << 63};
    static const double odd_floats[] = {0.0, -0.0, __builtin_nan(""), 2.5, -0.5};
    for (char *at = start; at + array->size <= end; at += array->size) {
        unsigned long bits = next(), choice = bits >> 40 & 31;
        double number = choice < 5 && choice != 2 || (bits >> 50 & 63) == 0 ? odd_floats[choice % 5] : (short)bits / 64.0;
        if (array->is_float && array->size == 4) *(float *)at = number;
        else if (array->is_float) *(double *)at = number;
        else __builtin_memcpy(at, choice < 11 ? &corners[choice] : &bits, array->size);
    }
}

PLAIN void add_up(char *start, char *end, Array *array) {
    for (char *at = start; at + array->size <= end; at += array->size) {
        unsigned long bits = 0;
        if (array->is_float) bits = of_float(array->size == 4 ? *(float *)at : *(double *)at);
        else __builtin_memcpy(&bits, at, array->size);
        sum = (sum ^ bits) * 0x100000001b3 + (sum >> 31);
    }
}

static char *rooms[3];
static long resume[32];

#ifdef PLANT
void __asan_poison_memory_region(void *, unsigned long), __asan_unpoison_memory_region(void *, unsigned long);
void __msan_poison(void *, unsigned long), __msan_unpoison(void *, unsigned long);
#if __has_feature(address_sanitizer)
#define SPOIL(at) __asan_poison_memory_region((void *)((long)(at) & -8), 8)
#define MEND __asan_unpoison_memory_region
#define REPORT(name) \
    __attribute__((no_sanitize("address"))) void __wrap___asan_report_##name(char *at) { \
        printf(#name " at %ld %p\n", at - rooms[0], __builtin_return_address(0) - 1), _longjmp(resume, 1); \
    }
REPORT(load1) REPORT(load2) REPORT(load4) REPORT(load8) REPORT(store1) REPORT(store2) REPORT(store4) REPORT(store8)
#else
#define SPOIL(at) __msan_poison((void *)((long)(at) & -8), 8)
#define MEND __msan_unpoison
void __wrap___msan_warning_with_origin_noreturn(void) { printf("unset %p\n", __builtin_return_address(0) - 1), _longjmp(resume, 1); }
#endif
#endif

PLAIN void run(Kernel *kernel, int count, int placement) {
    char *pointers[3], *starts[3], *ends[3];
    for (int index = 0; index < 3; index++) {
        Array *array = &kernel->arrays[index];
        long length = count ? ((count - 1) * array->stride + array->highest - array->lowest + 1) * array->size : 0;
        int is_shared = placement > 1 && kernel->may_overlap >> index & 1;
        char *room = rooms[is_shared ? 0 : index];
        char *first = placement == 0 ? room + ROOM - length : placement == 1 ? room : room + MARGIN + next() % 20 * array->size;
        pointers[index] = first - array->lowest * array->size;
        starts[index] = placement == 1 ? first : first - 4 * array->size;
        ends[index] = placement == 0 ? first + length : first + length + 4 * array->size;
        fill(starts[index], ends[index], array);
    }
    int k = next() % 3 ? next() % 8 : next() % 300 - 20;
#ifdef PLANT
    for (int bugs = next() % 3; bugs > 0; bugs--) {
        long index = next() % 3, length = ends[index] - starts[index], edge = next() % 6 * kernel->arrays[index].size;
        long places[] = {edge, length / 2, next() % length, length - 1 - edge};
        long place = places[next() % 4];
        if (place >= 0 && place < length) SPOIL(starts[index] + place);
    }
    printf("%d %d: ", count, placement);
    if (!_setjmp(resume)) kernel->run(pointers[0], pointers[1], pointers[2], count, k), printf("silent\n");
    for (int index = 0; index < 3; index++) MEND(rooms[index], ROOM);
#else
    sum = sum * 31 + kernel->run(pointers[0], pointers[1], pointers[2], count, k);
    for (int index = 0; index < 3; index++) add_up(starts[index], ends[index], &kernel->arrays[index]);
#endif
}

int main(void) {
    static const int counts[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65, 127, 128, 129, 171, 300};
    char *pages = mmap(0, 3 * (ROOM + PAGE) + PAGE, 0, 0x22, -1, 0);
    for (int index = 0; index < 3; index++) mprotect(rooms[index] = pages + PAGE + index * (ROOM + PAGE), ROOM, 3);
    for (int index = 0; index < 512; index++) table[index] = next() % 1000;
    for (unsigned number = 0; number < sizeof kernels / sizeof *kernels; number++) {
        for (unsigned round = 0; round < sizeof counts / sizeof *counts; round++)
            for (int placement = 0; placement < 5; placement++)
                run(&kernels[number], kernels[number].fixed_count ?: counts[round], placement);
        printf("kernel%u %lx\n", number, sum), sum = 0;
    }
    return 0;
}
