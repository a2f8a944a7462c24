// Compresses text at three levels, and expands it again.
#include "workload.h"
#include "zlib.h"

int main(int argc, char **argv) {
    uLong size = 300000ul * scale_from(argc, argv);
    Bytef *text = (Bytef *)sample_text(size), *packed = malloc(compressBound(size)), *unpacked = malloc(size);
    for (int level = 1; level <= 9; level += 4) {
        uLongf packed_size = compressBound(size);
        REQUIRE(compress2(packed, &packed_size, text, size, level) == Z_OK);
        for (int round = 0; round < 4; round++) {
            uLongf unpacked_size = size;
            REQUIRE(uncompress(unpacked, &unpacked_size, packed, packed_size) == Z_OK);
            REQUIRE(unpacked_size == size && memcmp(text, unpacked, size) == 0);
        }
        printf("level %d: %lu bytes, crc %08lx\n", level, packed_size, crc32(0, packed, packed_size));
    }
    free(text);
    free(packed);
    free(unpacked);
}
