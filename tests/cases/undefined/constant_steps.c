// test: run
// flags: -fsanitize=pointer-overflow,null,alignment -fno-sanitize-link-runtime
// A constant step has a shorter check than a variable one, which must fail for just the same pointers. An access has one
// check for null and alignment together.

static int reports;
void __ubsan_handle_pointer_overflow(void *data, unsigned long base, unsigned long result) { reports++; }
void __ubsan_handle_type_mismatch_v1(void *data, unsigned long address) { reports++; }

int *volatile kept;
#define FAILS(pointer) (reports = 0, kept = (pointer), reports)

struct pair { int first, second; };

int main(void) {
    volatile long three = 3;
    int total = 0;
    for (volatile long address = -40; address <= 40; address++) {
        int *pointer = (int *)address;
        int forward = FAILS(pointer + 3), backward = FAILS(pointer - 3);
        if (forward != FAILS(pointer + three) || forward != FAILS(pointer + 3u) || forward != FAILS(pointer - -3)) return 1;
        if (backward != FAILS(pointer - three) || backward != FAILS(pointer - 3u) || backward != FAILS(pointer + -3)) return 2;
        if (FAILS(&((struct pair *)pointer)->first) != (address == 0 || address % 4 != 0)) return 3;
        total += forward + backward;
    }
    return total != 2 * 13;
}
