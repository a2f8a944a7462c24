// What follows from where control can go.
// test: diagnostics
// flags: -Wall -Wconditional-uninitialized -Wimplicit-fallthrough -Wunreachable-code-aggressive -Wunreachable-code-fallthrough
#include <setjmp.h>
#define TRACING 0
enum side { LEFT, RIGHT };
struct pair { int first, second; };
int sink, test(void);
void fill(int *), look(const int *), (*quit)(void) __attribute__((noreturn));
_Noreturn void die(void);
jmp_buf buffer;

int always(void) { int value;
    return value; } // warning: [-Wuninitialized]
int only_looked_at(void) { int value; look(&value);
    return value; } // warning: [-Wuninitialized]
int filled(void) { int value; fill(&value); return value; }
int itself(void) { int value = value + 1; return value; } // warning: [-Wuninitialized]
struct pair whole(void) { struct pair pair;
    return pair; } // warning: [-Wuninitialized]
int by_members(void) { struct pair pair; pair.first = 1; return pair.first; }
int after_jump(void) { int value; if (setjmp(buffer)) return value; value = 1; return value; }

int one_branch(int choice) {
    int value;
    if (choice) value = 1; // warning: [-Wsometimes-uninitialized]
    return value;
}

int one_operand(int choice) {
    int value;
    if (choice && // warning: [-Wsometimes-uninitialized]
        (value = test())) sink++;
    return value;
}

int one_case(int choice) {
    int value;
    switch (choice) {
    case 1: value = 1; break;
    default: break; // warning: [-Wsometimes-uninitialized]
    }
    return value;
}

int in_loop(int count) {
    int sum;
    for (int i = 0; i < count; i++) sum += i; // warning: [-Wuninitialized]
    return sum;
}

int first_round(void) {
    int last; // warning: [-Wsometimes-uninitialized]
    do {
        sink = last;
        last = test();
    } while (sink);
    return 0;
}

int twice_tested(int choice) {
    int value;
    if (choice) value = 1;
    return choice ? value : 0; // warning: [-Wconditional-uninitialized]
}

int or_dies(int choice) { int value; if (choice) value = 1; else die(); return value; }
int all_sides(enum side side) { switch (side) { case LEFT: return 1; case RIGHT: return 2; } }
int by_pointer(void) { quit(); }
int by_plain_pointer(void (*action)(void)) { action(); } // warning: [-Wreturn-type]
int some_paths(int choice) { if (choice) return 1; } // warning: [-Wreturn-type]
_Noreturn void comes_back(void) { test(); } // warning: [-Winvalid-noreturn]
int endless(int depth) { return endless(depth + 1); } // warning: [-Winfinite-recursion]
int bounded(int depth) { return depth ? bounded(depth - 1) : 0; }

void falls(int choice) {
    switch (choice) {
    case 0:
    case 1: sink++;
    case 2: sink++; __attribute__((fallthrough)); // warning: [-Wimplicit-fallthrough]
    case 3: if (sink) break;
    case 4: die(); // warning: [-Wimplicit-fallthrough]
    case 5: break; __attribute__((fallthrough)); // warning: [-Wunreachable-code-fallthrough]
    case 6:;
    default: break; // warning: [-Wimplicit-fallthrough]
    }
}

int dead(int choice) {
    if (TRACING) sink++;
    if (sizeof(int) == 2) sink++;
    if ((0)) sink++;
    if (0) sink++; // warning: [-Wunreachable-code]
    for (int i = 0; i < 9;
         i++) break; // warning: [-Wunreachable-code-loop-increment]
    switch (choice) {
    case 1: return 1;
        break; // warning: [-Wunreachable-code-break]
    case 2: die();
        sink++; // warning: [-Wunreachable-code]
        sink--;
    }
    do return 2; while (0);
    return 3;
}
