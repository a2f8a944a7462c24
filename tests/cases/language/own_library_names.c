// A function is the C library's only if its type is the library's too. A program's own keeps all its effects.
// test: run
// flags: -w
// not-by-clang: LLVM gives a declaration the library's effects by its name and its IR types alone
// unit: -DDEFINITIONS
// unit:
int printf(const char *, ...);
struct fixed { long raw; };
struct text { int reads; };

void round(int *state);
int trunc(int *state);
float floor(float number);
struct fixed labs(struct fixed number);
unsigned abs(unsigned number);
unsigned long strspn(struct text *text, struct text *other);
int siglongjmp(int *state);
int _Exit(const char *reason);
void *aligned_alloc(int *state, int count);

extern int calls;

#ifdef DEFINITIONS
int calls;
void round(int *state) { ++*state; }
int trunc(int *state) { return *state += 10; }
float floor(float number) { return number + ++calls; }
struct fixed labs(struct fixed number) { return (struct fixed){number.raw - 1}; }
unsigned abs(unsigned number) { return number / 2; }
unsigned long strspn(struct text *text, struct text *other) { return ++text->reads; }
int siglongjmp(int *state) { return ++*state; }
int _Exit(const char *reason) { return ++calls; }
void *aligned_alloc(int *state, int count) { return state; }
#else
#define EXPECT(condition) if (!(condition)) return printf("line %d\n", __LINE__)

int main(void) {
    int state = 0;
    struct text text = {0};
    round(&state), round(&state), trunc(&state);
    EXPECT(state == 12);
    floor(1), floor(1);
    EXPECT(calls == 2 && labs((struct fixed){-1}).raw == -2 && abs(-2u) == 0x7fffffff);
    strspn(&text, &text), strspn(&text, &text);
    EXPECT(text.reads == 2 && siglongjmp(&state) == 13 && _Exit("not yet") == 3);
    EXPECT(__builtin_object_size(aligned_alloc(&state, 1), 0) != 1);
    return 0;
}
#endif
