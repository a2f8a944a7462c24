// A fuzz target for a real library. In a folder of zlib's sources:
//
//     sancc -O2 -g -fsanitize=fuzzer,address -DHAVE_UNISTD_H -I. *.c PATH/TO/fuzz_zlib.c -o fuzz && ./fuzz
#include "zlib.h"
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    // The first byte chooses among the raw, zlib and gzip formats.
    static const int window_bits[] = {-15, 15, 31};
    z_stream stream = {.next_in = (Bytef *)data + 1, .avail_in = (uInt)size - 1};
    if (inflateInit2(&stream, window_bits[data[0] % 3]) != Z_OK) return 0;

    // A small buffer makes the decoder stop and resume, and the limit keeps each run short.
    Bytef output[1024];
    do {
        stream.next_out = output;
        stream.avail_out = sizeof output;
    } while (inflate(&stream, Z_NO_FLUSH) == Z_OK && stream.total_out < 16 * sizeof output);
    inflateEnd(&stream);
    return 0;
}
