// Comparing these types leads back, through the unions' members, to the pair that it began with.
// test: run
union first;
union second;
union __attribute__((transparent_union)) first { void (*call)(void (*)(union first)); };
union __attribute__((transparent_union)) second { void (*call)(void (*)(union second)); };

int main(void) { return !__builtin_types_compatible_p(void (union first), void (void (*)(union second))); }
