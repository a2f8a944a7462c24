// Sends each byte value through zlib, OpenSSL and SQLite, into fresh memory. With an argument, it then has a bug of its own.
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d\n", __LINE__), exit(2)))

static void *allocate(void *none, unsigned count, unsigned size) { return malloc((size_t)count * size); }
static void release(void *none, void *block) { free(block); }

static void through_zlib(const unsigned char *text, int size) {
    unsigned char packed[600];
    uLongf packed_size = sizeof packed;
    REQUIRE(compress(packed, &packed_size, text, size) == Z_OK);
    z_stream stream;
    stream.zalloc = allocate, stream.zfree = release, stream.opaque = 0, stream.next_in = packed, stream.avail_in = packed_size;
    REQUIRE(inflateInit(&stream) == Z_OK);
    for (int index = 0; index < size; index++) {
        unsigned char *one = malloc(1);
        stream.next_out = one, stream.avail_out = 1;
        REQUIRE(inflate(&stream, Z_NO_FLUSH) >= Z_OK && *one == text[index]);
        free(one);
    }
    REQUIRE(stream.total_out == (uLong)size && inflateEnd(&stream) == Z_OK);
}

static void through_openssl(const unsigned char *text, int size) {
    unsigned char key[32], start[16], digests[2][EVP_MAX_MD_SIZE], *secret = malloc(size + 16), *plain = malloc(size + 16);
    unsigned digest_size;
    int length, last;
    REQUIRE(RAND_bytes(key, sizeof key) && RAND_bytes(start, sizeof start));
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    REQUIRE(EVP_EncryptInit(cipher, EVP_aes_256_cbc(), key, start) && EVP_EncryptUpdate(cipher, secret, &length, text, size));
    REQUIRE(EVP_EncryptFinal(cipher, secret + length, &last) && EVP_DecryptInit(cipher, EVP_aes_256_cbc(), key, start));
    REQUIRE(EVP_DecryptUpdate(cipher, plain, &length, secret, length + last) && EVP_DecryptFinal(cipher, plain + length, &last));
    REQUIRE(length + last == size && memcmp(plain, text, size) == 0);
    for (int index = 0; index < 2; index++) HMAC(EVP_sha256(), key, sizeof key, index ? plain : text, size, digests[index], &digest_size);
    for (unsigned index = 0; index < digest_size; index++) REQUIRE(digests[0][index] == digests[1][index]);
    EVP_CIPHER_CTX_free(cipher), free(secret), free(plain);
}

static void last_byte(sqlite3_context *context, int count, sqlite3_value **values) {
    sqlite3_result_int(context, ((const unsigned char *)sqlite3_value_blob(values[0]))[sqlite3_value_bytes(values[0]) - 1]);
}

static int read_row(void *number, int count, char **texts, char **names) { return *(unsigned char *)number = atoi(texts[0]), 0; }

static void through_sqlite(sqlite3 *base, const unsigned char *text, int size) {
    sqlite3_stmt *statement;
    unsigned char number;
    REQUIRE(sqlite3_prepare_v2(base, "insert into texts values (?)", -1, &statement, 0) == SQLITE_OK);
    sqlite3_bind_blob(statement, 1, text, size, SQLITE_TRANSIENT);
    REQUIRE(sqlite3_step(statement) == SQLITE_DONE && sqlite3_finalize(statement) == SQLITE_OK);
    REQUIRE(sqlite3_exec(base, "select last_byte(text) from texts order by rowid desc limit 1", read_row, &number, 0) == SQLITE_OK);
    REQUIRE(number == text[size - 1]);
}

int main(int argc, char **argv) {
    sqlite3 *base;
    REQUIRE(sqlite3_open(":memory:", &base) == SQLITE_OK && sqlite3_exec(base, "create table texts (text)", 0, 0, 0) == SQLITE_OK);
    sqlite3_create_function(base, "last_byte", 1, SQLITE_UTF8, 0, last_byte, 0, 0);
    for (int size = 1; size <= 256; size++) {
        unsigned char text[256];
        for (int index = 0; index < size; index++) text[index] = size + index * (size & 1);
        through_zlib(text, size), through_openssl(text, size), through_sqlite(base, text, size);
    }
    sqlite3_close(base);
    int unset;
    if (argc > 1 && unset) return 3;
    puts("done");
}
