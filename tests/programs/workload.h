// What the workloads share: a size from the command line, repeatable input, and a checksum.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("failed: %s\n", #condition), exit(1)))

static inline int scale_from(int argc, char **argv) { return argc > 1 ? atoi(argv[1]) : 1; }

static inline uint32_t next_random(void) {
    static uint64_t state = 88172645463325252u;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (uint32_t)(state >> 32);
}

static inline uint64_t checksum(const void *data, size_t size) {
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++) sum = sum * 31 + ((const unsigned char *)data)[i];
    return sum;
}

// Words from a skewed vocabulary, with numbers among them: it compresses about as prose does.
static inline char *sample_text(size_t size) {
    enum { WORDS = 4096, LONGEST = 12 };
    static char vocabulary[WORDS][LONGEST];
    for (int word = 0; word < WORDS; word++)
        for (int i = 0, length = 2 + next_random() % (LONGEST - 3); i < length; i++)
            vocabulary[word][i] = "etaoinshrdlcumwfgypbvk"[next_random() % 22 * (next_random() % 8 + 1) / 8];
    char *text = malloc(size + 32);
    REQUIRE(text != NULL);
    for (size_t used = 0; used < size;) {
        uint32_t choice = next_random();
        if (choice % 23 == 0) {
            used += sprintf(text + used, "%u.\n", next_random() % 100000);
        } else {
            const char *word = vocabulary[(choice >> 8) % (2u << next_random() % 12)];
            memcpy(text + used, word, strlen(word));
            used += strlen(word);
            text[used++] = ' ';
        }
    }
    return text;
}
