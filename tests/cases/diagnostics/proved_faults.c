// Checks that must fail are named while compiling, but not in code that may never run.
// test: diagnostics
// flags: -O2 -fsanitize=address,undefined
void *malloc(unsigned long), free(void *), use(void *), abort(void);
void *memcpy(void *, const void *, unsigned long);
unsigned long strlen(const char *);
int table[4], outside(void);

int past_local(void) {
    int local[4], index = 4;
    use(local);
    return local[index]; // warning: offset 16 goes outside 'local'
}
void before_block(int wanted) {
    char *block = malloc(8);
    if (!block || !wanted) return;
    *(block - 1) = 0; // warning: write of 1 byte at offset -1
    use(block);
}
void last_round(void) {
    for (int i = 0; i <= 4; i++)
        table[i] = i; // warning: in one round of the loop
}
void first_round(void) {
    for (int i = 4; i > 0; i--)
        table[i] = i; // warning: in one round of the loop
}
void copy(char *from) {
    char to[4];
    int length = 8;
    memcpy(to, from, length); // warning: write of 8 bytes
    use(to);
}
static void release(char *text) {
    if (!text) return;
    free(text);
    free(text); // warning: freed already
}
int measure(char *text, char *other) {
    release(other);
    free(text);
    return strlen(text); // warning: has been freed
}
int overflow(void) {
    int most = 0x7fffffff;
    return most + 1; // warning: the addition overflows
}

static int is_narrow(void) { return sizeof(long) == 4; }
static int unset;
static void require(int holds) { if (!holds) abort(); }
static int at(int index) { return index < 0 ? 0 : table[index]; }
static int only_if_narrow(void) { int index = 7; return table[index]; }
int dead_by_call(void) { int index = 7; return is_narrow() ? table[index] : 0; }
int dead_by_variable(void) { int index = 7; return unset ? table[index] : 0; }
int dead_by_caller(void) { return is_narrow() ? only_if_narrow() : 0; }
int dead_by_assertion(void) { int index = 7; require(index < 4); return table[index]; }
int dead_by_contradiction(int n) { int index = 7; return n % 4 == 1 && n % 2 == 0 ? table[index] : 0; }
int copied_by_inlining(int n) { return n * n == 2 ? at(9) : at(n); }
int freed_on_another_path(int *p, int done) {
    if (done) free(p);
    return done ? 0 : *p;
}
void freed_and_renewed(int *p) {
    while (outside()) { *p = 1; free(p); p = malloc(4); }
}
void loop_is_left(void) {
    for (int i = 0; i < 9; i++) { if (!table[i]) break; }
    for (int i = 0; i < 9; i++) { if (i < 4) table[i] = 0; }
    for (int i = 0; i < 4; i++) table[i] = 0;
    for (int i = 9; i < 4; i++) table[i] = 0;
}
__attribute__((no_sanitize("address", "undefined"))) int unchecked(void) { int index = 7; return table[index]; }

int four[4];
int beyond_a_bool(_Bool flag) { int index = 9; return flag == 2 ? four[index] : 0; } // warning: always false
int followed_first(int *pointer) { int index = 9, first = *pointer; return pointer ? first : four[index]; }
#pragma GCC diagnostic ignored "-Wproved-fault"
int excused(void) { int index = 7; return table[index]; }
