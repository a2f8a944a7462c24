// Encodes a picture in several ways, and decodes each result at two sizes.
#include "src/dsp/cpu.h"
#include "src/webp/decode.h"
#include "src/webp/encode.h"
#include "workload.h"

#ifndef WEBP_USE_SSE2
#error the SSE2 paths are off
#endif

// Gradients with edges, noise and uneven transparency, so that each predictor and filter has its turn.
static uint8_t *sample_picture(int width, int height) {
    uint8_t *pixels = malloc(width * height * 4), *next = pixels;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            *next++ = x + next_random() % 4;
            *next++ = (x / 19 + y / 13) % 2 ? y : 255 - x;
            *next++ = x * y / 64 + (y % 50 < 9 ? next_random() % 64 : 0);
            *next++ = x % 90 < 70 ? 255 : y * 3;
        }
    return pixels;
}

static void decode(const WebPMemoryWriter *file, WEBP_CSP_MODE mode, int scaled_width) {
    WebPDecoderConfig config;
    REQUIRE(WebPInitDecoderConfig(&config));
    config.output.colorspace = mode;
    config.options.use_scaling = scaled_width != 0;
    config.options.scaled_width = scaled_width;
    REQUIRE(WebPDecode(file->mem, file->size, &config) == VP8_STATUS_OK);
    printf(" %016lx", checksum(config.output.u.RGBA.rgba, config.output.u.RGBA.size));
    WebPFreeDecBuffer(&config.output);
}

int main(int argc, char **argv) {
    int width = 203 * scale_from(argc, argv), height = 151 * scale_from(argc, argv);
    uint8_t *pixels = sample_picture(width, height);
    for (int way = 0; way < 8; way++) {
        WebPConfig config;
        WebPPicture picture;
        WebPMemoryWriter file;
        REQUIRE(WebPConfigInit(&config) && WebPPictureInit(&picture));
        config.lossless = way % 2;
        config.method = way / 2 * 2;
        config.quality = 30 + way * 8;
        config.use_sharp_yuv = way == 4;
        config.autofilter = way == 6;
        config.filter_type = way != 2;
        picture.use_argb = 1;
        picture.width = width;
        picture.height = height;
        picture.writer = WebPMemoryWrite;
        picture.custom_ptr = &file;
        WebPMemoryWriterInit(&file);
        REQUIRE(WebPPictureImportRGBA(&picture, pixels, width * 4) && WebPEncode(&config, &picture));
        printf("way %d: %zu bytes, checksums %016lx", way, file.size, checksum(file.mem, file.size));
        decode(&file, MODE_RGBA, 0);
        decode(&file, MODE_BGR, 0);
        decode(&file, MODE_rgbA, width * 2 / 3);
        decode(&file, MODE_RGB_565, width * 3 / 2);
        printf("\n");
        WebPMemoryWriterClear(&file);
        WebPPictureFree(&picture);
    }
    free(pixels);
}
