// Compresses text with each of the match finders, and expands it again.
#include "workload.h"
#include "zstd.h"

int main(int argc, char **argv) {
    size_t size = 300000ul * scale_from(argc, argv), room = ZSTD_compressBound(size);
    char *text = sample_text(size), *packed = malloc(room), *unpacked = malloc(size);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    static const int levels[] = {1, 3, 5, 7, 9, 13, 16};
    for (int i = 0; i < 7; i++) {
        // The last two are several times slower than the rest together.
        size_t part = levels[i] > 9 ? size / 4 : size;
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, levels[i]);
        size_t packed_size = ZSTD_compress2(context, packed, room, text, part);
        REQUIRE(!ZSTD_isError(packed_size));
        for (int round = 0; round < 4; round++)
            REQUIRE(ZSTD_decompress(unpacked, part, packed, packed_size) == part && memcmp(text, unpacked, part) == 0);
        printf("level %d: %zu bytes, checksum %016lx\n", levels[i], packed_size, checksum(packed, packed_size));
    }
    ZSTD_freeCCtx(context);
    free(text);
    free(packed);
    free(unpacked);
}
