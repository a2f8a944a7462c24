// Ends the test with the number of the line whose condition is false.
int printf(const char *, ...);
_Noreturn void exit(int);
#define CHECK(...) ((__VA_ARGS__) ? (void)0 : (printf("line %d: %s\n", __LINE__, #__VA_ARGS__), exit(1)))
#define HAS_TYPE(value, type) _Generic((value), type: 1, default: 0)
