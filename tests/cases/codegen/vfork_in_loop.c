// The child of vfork goes on round a loop on its parent's stack. What it does not change keeps its value.
// test: run
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noinline)) int is_time(int position) { return position == 10; }

__attribute__((noinline)) void step(int position) {
    if (position == 13) _exit(0);
}

__attribute__((noinline)) int scan(int position) {
    for (int copy;; position++) {
        if (is_time(position)) {
            copy = position;
            if (vfork()) return copy;
        }
        step(position);
    }
}

int main(void) { return scan(7) != 10 || wait(0) < 0; }
