// A call by another name for an `ifunc` reaches what the resolver chose, and not the resolver.
// test: run
static int seven(void) { return 7; }
static void *choose(void) { return seven; }
int chosen(void) __attribute__((ifunc("choose")));
int global_name(void) __attribute__((alias("chosen")));
static int local_name(void) __attribute__((alias("chosen")));

int main(void) { return global_name() != 7 || local_name() != 7; }
