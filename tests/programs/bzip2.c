// Compresses text with small and large blocks, and expands it again.
#include "bzlib.h"
#include "workload.h"

int main(int argc, char **argv) {
    unsigned size = 200000u * scale_from(argc, argv), room = size + size / 50 + 600;
    char *text = sample_text(size), *packed = malloc(room), *unpacked = malloc(size);
    for (int block = 1; block <= 9; block += 8) {
        unsigned packed_size = room, unpacked_size = size;
        REQUIRE(BZ2_bzBuffToBuffCompress(packed, &packed_size, text, size, block, 0, 0) == BZ_OK);
        REQUIRE(BZ2_bzBuffToBuffDecompress(unpacked, &unpacked_size, packed, packed_size, 0, 0) == BZ_OK);
        REQUIRE(unpacked_size == size && memcmp(text, unpacked, size) == 0);
        printf("block %d: %u bytes, checksum %016lx\n", block, packed_size, checksum(packed, packed_size));
    }
    free(text);
    free(packed);
    free(unpacked);
}
