// Everyday loops, for the benchmark. With a loop's name and a count, it runs that loop so often and prints a checksum.
// Without, it lists the names. The data fits the second-level cache, and its length is no multiple of a vector's.
#include "workload.h"
#include <math.h>

#define LOOP __attribute__((noinline)) static
enum { LENGTH = 2003, SIDE = 45 };

typedef struct { float x, y, z; } Point;
typedef struct { int *items; size_t count; } List;

LOOP int sum_ints(const int *values, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    return sum;
}

LOOP unsigned sum_bytes(const uint8_t *bytes, size_t count) {
    unsigned sum = 0;
    while (count--) sum += *bytes++;
    return sum;
}

LOOP int dot_shorts(const int16_t *left, const int16_t *right, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += left[i] * right[i];
    return sum;
}

LOOP double dot_doubles(const double *left, const double *right, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += left[i] * right[i];
    return sum;
}

LOOP int largest(const int *values, int count) {
    int most = values[0];
    for (int i = 1; i < count; i++)
        if (values[i] > most) most = values[i];
    return most;
}

LOOP size_t count_lines(const char *text, size_t length) {
    size_t lines = 0;
    for (size_t i = 0; i < length; i++)
        if (text[i] == '\n') lines++;
    return lines;
}

LOOP int distance(const uint8_t *left, const uint8_t *right, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += abs(left[i] - right[i]);
    return sum;
}

LOOP void scale_and_add(float *sums, const float *terms, float factor, int count) {
    for (int i = 0; i < count; i++) sums[i] = sums[i] * 0.5f + factor * terms[i];
}

LOOP void add_ints(int *sums, const int *left, const int *right, size_t count) {
    for (size_t i = 0; i < count; i++) sums[i] = left[i] + right[i];
}

LOOP void blend(uint8_t *out, const uint8_t *front, const uint8_t *back, const uint8_t *alpha, int count) {
    for (int i = 0; i < count; i++) out[i] = (front[i] * alpha[i] + back[i] * (255 - alpha[i])) / 255;
}

LOOP void brighten(uint8_t *out, const uint8_t *in, int amount, int count) {
    for (int i = 0; i < count; i++) {
        int level = in[i] + amount;
        out[i] = level < 0 ? 0 : level > 255 ? 255 : level;
    }
}

LOOP void upper_case(char *out, const char *in, size_t length) {
    for (size_t i = 0; i < length; i++) out[i] = in[i] >= 'a' && in[i] <= 'z' ? in[i] - 32 : in[i];
}

LOOP void mask_bytes(uint8_t *data, const uint8_t *key, unsigned count) {
    for (unsigned i = 0; i < count; i++) data[i] ^= key[i];
}

LOOP void copy_shorts(int16_t *to, const int16_t *from, int count) {
    for (const int16_t *end = from + count; from < end;) *to++ = *from++;
}

LOOP void fill(int *values, int value, int count) {
    for (int i = 0; i < count; i++) values[i] = value;
}

LOOP void reverse(int *to, const int *from, int count) {
    for (int i = 0; i < count; i++) to[i] = from[count - 1 - i];
}

LOOP void to_floats(float *out, const int16_t *samples, int count) {
    for (int i = 0; i < count; i++) out[i] = samples[i] / 32768.0f;
}

LOOP void smooth(double *out, const double *in, int count) {
    for (int i = 1; i < count - 1; i++) out[i] = (in[i - 1] + in[i] + in[i + 1]) / 3;
}

LOOP void to_mono(int16_t *out, const int16_t *stereo, int count) {
    for (int i = 0; i < count; i++) out[i] = (stereo[2 * i] + stereo[2 * i + 1]) / 2;
}

LOOP void to_grey(uint8_t *out, const uint8_t *colors, int count) {
    for (int i = 0; i < count; i++) out[i] = (77 * colors[3 * i] + 150 * colors[3 * i + 1] + 29 * colors[3 * i + 2]) >> 8;
}

LOOP void move_points(Point *points, Point by, int count) {
    for (int i = 0; i < count; i++) points[i].x += by.x, points[i].y += by.y, points[i].z += by.z;
}

LOOP void halve_list(List *list) {
    for (size_t i = 0; i < list->count; i++) list->items[i] = list->items[i] / 2 + 1000;
}

LOOP void multiply(double *product, const double *left, const double *right, int side) {
    for (int i = 0; i < side; i++) {
        for (int j = 0; j < side; j++) product[i * side + j] = 0;
        for (int k = 0; k < side; k++)
            for (int j = 0; j < side; j++) product[i * side + j] += left[i * side + k] * right[k * side + j];
    }
}

LOOP void multiply_by_columns(int *product, const int *left, const int *right, int side) {
    for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++) {
            int sum = 0;
            for (int k = 0; k < side; k++) sum += left[i * side + k] * right[k * side + j];
            product[i * side + j] = sum;
        }
}

LOOP void running_sums(int *sums, const int *values, int count) {
    for (int i = 0, sum = 0; i < count; i++) sums[i] = sum += values[i];
}

LOOP void histogram(int *counts, const uint8_t *bytes, int count) {
    for (int i = 0; i < count; i++) counts[bytes[i]]++;
}

LOOP int find(const int *values, int wanted, int count) {
    for (int i = 0; i < count; i++)
        if (values[i] == wanted) return i;
    return -1;
}

LOOP void lengths(float *out, const float *across, const float *up, int count) {
    for (int i = 0; i < count; i++) out[i] = sqrtf(across[i] * across[i] + up[i] * up[i]);
}

enum { OUT, FIRST, SECOND, THIRD, ARRAYS };
static uint8_t *bytes[ARRAYS];
static int16_t *shorts[ARRAYS];
static int *ints[ARRAYS];
static float *floats[ARRAYS];
static double *doubles[ARRAYS];
static Point *points;
static volatile int length = LENGTH, side = SIDE;

// Each has a weight, so that all take about as long.
#define LOOPS(X) \
    X(sum_ints, 8, result += sum_ints(ints[FIRST], length)) \
    X(sum_bytes, 8, result += sum_bytes(bytes[FIRST], length)) \
    X(dot_shorts, 8, result += dot_shorts(shorts[FIRST], shorts[SECOND], length)) \
    X(dot_doubles, 1, result += (int64_t)dot_doubles(doubles[FIRST], doubles[SECOND], length)) \
    X(largest, 4, result += largest(ints[FIRST], length)) \
    X(count_lines, 4, result += count_lines((char *)bytes[FIRST], length)) \
    X(distance, 8, result += distance(bytes[FIRST], bytes[SECOND], length)) \
    X(scale_and_add, 4, scale_and_add(floats[OUT], floats[FIRST], 3, length)) \
    X(add_ints, 4, add_ints(ints[OUT], ints[FIRST], ints[SECOND], length)) \
    X(blend, 4, blend(bytes[OUT], bytes[FIRST], bytes[SECOND], bytes[THIRD], length)) \
    X(brighten, 4, brighten(bytes[OUT], bytes[FIRST], side, length)) \
    X(upper_case, 8, upper_case((char *)bytes[OUT], (char *)bytes[FIRST], length)) \
    X(mask_bytes, 16, mask_bytes(bytes[OUT], bytes[FIRST], length)) \
    X(copy_shorts, 8, copy_shorts(shorts[OUT], shorts[FIRST], length)) \
    X(fill, 8, fill(ints[OUT], side, length)) \
    X(reverse, 4, reverse(ints[OUT], ints[FIRST], length)) \
    X(to_floats, 4, to_floats(floats[OUT], shorts[FIRST], length)) \
    X(smooth, 1, smooth(doubles[OUT], doubles[FIRST], length)) \
    X(to_mono, 2, to_mono(shorts[OUT], shorts[FIRST], length)) \
    X(to_grey, 1, to_grey(bytes[OUT], bytes[FIRST], length)) \
    X(move_points, 1, move_points(points, (Point){1, -1, side}, length)) \
    X(halve_list, 4, halve_list(&(List){ints[OUT], length})) \
    X(multiply, -32, multiply(doubles[OUT], doubles[FIRST], doubles[SECOND], side)) \
    X(multiply_by_columns, -32, multiply_by_columns(ints[OUT], ints[FIRST], ints[SECOND], side)) \
    X(running_sums, 1, running_sums(ints[OUT], ints[FIRST], length)) \
    X(histogram, 1, histogram(ints[OUT], bytes[FIRST], length)) \
    X(find, 1, result += find(ints[FIRST], -side * 1000, length)) \
    X(lengths, 1, lengths(floats[OUT], floats[FIRST], floats[SECOND], length))

LOOP void prepare(void) {
    enum { ROOM = 3 * LENGTH };
    points = calloc(LENGTH, sizeof *points);
    for (int array = 0; array < ARRAYS; array++) {
        bytes[array] = malloc(ROOM), shorts[array] = malloc(ROOM * sizeof(int16_t)), ints[array] = malloc(ROOM * sizeof(int));
        floats[array] = malloc(ROOM * sizeof(float)), doubles[array] = malloc(ROOM * sizeof(double));
        for (int i = 0; i < ROOM; i++) {
            int number = (int)(next_random() % 2000) - 1000;
            bytes[array][i] = number, shorts[array][i] = ints[array][i] = number;
            floats[array][i] = doubles[array][i] = number / 8.0;
        }
    }
}

// A negative weight divides.
#define RUN(name, weight, call) \
    if (strcmp(wanted, #name) == 0) \
        for (long round = weight > 0 ? rounds * weight : rounds / -(weight) + 1; round > 0; round--) { \
            call; \
            __asm__ volatile("" ::: "memory"); \
        }

LOOP uint64_t run(const char *wanted, long rounds) {
    uint64_t result = 0;
    LOOPS(RUN)
    return result;
}

#define LIST(name, weight, call) puts(#name);

int main(int argc, char **argv) {
    if (argc < 3) {
        LOOPS(LIST)
        return 0;
    }
    prepare();
    uint64_t result = run(argv[1], atol(argv[2]));
    result += checksum(bytes[OUT], LENGTH) + checksum(shorts[OUT], LENGTH * sizeof(int16_t));
    result += checksum(ints[OUT], LENGTH * sizeof(int)) + checksum(floats[OUT], LENGTH * sizeof(float));
    result += checksum(doubles[OUT], LENGTH * sizeof(double)) + checksum(points, LENGTH * sizeof(Point));
    printf("%llx\n", (unsigned long long)result);
    return 0;
}
