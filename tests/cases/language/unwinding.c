// Under -fexceptions, cleanups run as a thread exits or is cancelled, each once and innermost first.
// test: run
// flags: -fexceptions -pthread -g -w
#include "check.h"
#include <pthread.h>
#include <setjmp.h>
#include <string.h>
#include <unistd.h>

#define ON_EXIT(function) __attribute__((cleanup(function)))

static char trail[32];
static void note(char *letter) { strncat(trail, letter, 1); }
static void note_pushed(void *letter) { note(letter); }

struct large { long words[9]; };
static struct large gives_large(char *letter) { return note(letter), (struct large){{1}}; }
static long double gives_extended(char *letter) { return note(letter), 1; }
extern inline __attribute__((gnu_inline, always_inline)) void only_inline(char *letter) { strncat(trail, letter, 1); }
static void unprototyped();

static void leave_if(long condition) {
    ON_EXIT(note) char inlined = 'i';
    if (condition) pthread_exit(0);
    inlined = 'r';
}

static void *nested(void *count) {
    ON_EXIT(note) char outer = '?';
    { ON_EXIT(note) char ended = 'e'; }
    for (long round = 0;; round++) {
        char array[1 + round * 100];
        ON_EXIT(note) char digit = array[round] = '0' + round;
        if (round == 1) continue;
        outer = 'a' + round;
        leave_if(round == (long)count);
        outer = '!';
    }
}

static void *adapted(void *unused) {
    ON_EXIT(gives_large) char large = 'l';
    ON_EXIT(gives_extended) char extended = 'x';
    ON_EXIT(only_inline) char inlined = 'o';
    ON_EXIT(unprototyped) char old = 'u';
    ON_EXIT(note) char never = (pthread_exit(0), '!');
}

static void unprototyped(letter) char *letter; { note(letter); }

static void leave_too(char *letter) { note(letter), pthread_exit(0); }
static void *leaves_in_cleanup(void *unused) {
    ON_EXIT(note) char outer = 'o';
    ON_EXIT(leave_too) char inner = 'i';
    return 0;
}

static void *cancelled(void *unused) {
    ON_EXIT(note) char letter = '?';
    pthread_cleanup_push(note_pushed, "p");
    pthread_cancel(pthread_self());
    letter = 'c';
    pause();
    letter = '!';
    pthread_cleanup_pop(0);
    return 0;
}

static jmp_buf back;
static void skipped(void) {
    ON_EXIT(note) char letter = '!';
    longjmp(back, 1);
}
static void jumps_out_of_callee(void) {
    if (!setjmp(back)) skipped();
    pthread_exit(0);
}
static void *jumps(void *unused) {
    ON_EXIT(note) char kept = 'k';
    if (!setjmp(back)) {
        ON_EXIT(note) char letter = '!';
        longjmp(back, 1);
    }
    jumps_out_of_callee();
}

static int leaves_trail(void *(*work)(void *), long argument, const char *expected) {
    pthread_t thread;
    *trail = 0;
    pthread_create(&thread, 0, work, (void *)argument);
    pthread_join(thread, 0);
    return !strcmp(trail, expected);
}

int main(void) {
    CHECK(leaves_trail(nested, 0, "ei0a"));
    CHECK(leaves_trail(nested, 2, "er01i2c"));
    CHECK(leaves_trail(adapted, 0, "uoxl"));
    CHECK(leaves_trail(leaves_in_cleanup, 0, "io"));
    CHECK(leaves_trail(cancelled, 0, "pc"));
    CHECK(leaves_trail(jumps, 0, "k"));
    return 0;
}
