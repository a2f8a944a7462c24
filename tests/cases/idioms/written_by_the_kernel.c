// Whatever byte the kernel writes, by whichever way, is set.
// test: run
// flags: -fsanitize=thorough -fno-sanitize-recover=all -w
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static long read_directly(long file, unsigned char *to) {
    long result = SYS_read;
    __asm__ volatile("syscall" : "+a"(result) : "D"(file), "S"(to), "d"(1L) : "rcx", "r11", "memory");
    return result;
}

int main(void) {
    int ends[2];
    if (syscall(SYS_socketpair, AF_UNIX, SOCK_STREAM, 0, ends)) return 1;
    for (int round = 0; round < 5 * 256; round++) {
        unsigned char sent = round, *block = malloc(1);
        struct iovec vector = {block, 1};
        write(ends[0], &sent, 1);
        switch (round / 256) {
        case 0: read(ends[1], block, 1); break;
        case 1: syscall(SYS_read, ends[1], (long)block, 1); break;
        case 2: read_directly(ends[1], block); break;
        case 3: readv(ends[1], &vector, 1); break;
        case 4: recvmsg(ends[1], &(struct msghdr){.msg_iov = &vector, .msg_iovlen = 1}, 0); break;
        }
        if (*block != sent) return 1;
        free(block);
    }
}
