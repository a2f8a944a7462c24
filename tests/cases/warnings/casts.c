// Casts that drop a qualifier, raise an alignment, or change how a function is called.
// test: diagnostics
// flags: -Wcast-qual -Wcast-align -Wextra -Wbad-function-cast
struct pair { char tag[4]; char body[8]; int after; } pair;
char small[4], large[64];
_Alignas(8) char aligned[8];
void *sink;
int takes_int(int), takes_text(char *);
double measure(void);

void qualifiers(const char *fixed, volatile int *port, char **list, const char **fixed_list) {
    sink = (char *)fixed; // warning: [-Wcast-qual]
    sink = (int *)port; // warning: [-Wcast-qual]
    sink = (const char **)list; // warning: [-Wcast-qual]
    sink = (void *)(const char *const *)list; // warning: [-Wcast-qual]
    sink = (char **)fixed_list; // warning: [-Wcast-qual]
    sink = (char *)"text";
    sink = (char *)(long)fixed;
}

void alignments(char *bytes, void *raw, int index) {
    sink = (int *)bytes; // warning: [-Wcast-align]
    sink = (int *)raw;
    sink = (int *)small; // warning: [-Wcast-align]
    sink = (int *)large;
    sink = (int *)(large + 4);
    sink = (int *)(large + 2); // warning: [-Wcast-align]
    sink = (int *)&large[index]; // warning: [-Wcast-align]
    sink = (long *)aligned;
    sink = (int *)pair.body;
    sink = (long *)&pair.after; // warning: [-Wcast-align]
}

int functions(void) {
    sink = (int (*)(int, int))takes_int; // warning: [-Wcast-function-type-mismatch]
    sink = (int (*)(long))takes_int; // warning: [-Wcast-function-type-mismatch]
    sink = (int (*)(unsigned))takes_int;
    sink = (int (*)(void *))takes_text;
    sink = (void (*)(void))takes_text;
    return (int)measure(); // warning: [-Wbad-function-cast]
}
