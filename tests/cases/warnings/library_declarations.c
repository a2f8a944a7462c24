// Declarations that contradict the C library.
// test: diagnostics
int strlen(int); // warning: [-Wincompatible-library-redeclaration]
char *malloc(); // warning: [-Wincompatible-library-redeclaration]
char *strchr(char *, int); // warning: [-Wincompatible-library-redeclaration]
int printf(); // warning: [-Wincompatible-library-redeclaration]
float sin(float); // warning: [-Wincompatible-library-redeclaration]
int fputs(int);
int fprintf(void *, const char *, ...); // warning: [-Wbuiltin-requires-header]
unsigned long strspn();
void *memcpy(void *restrict, const void *restrict, unsigned long);
float cosf(float);
static int index(int value) { return value; }
typedef struct file FILE;
FILE *fopen(const char *, const char *);
int fwrite(FILE *); // warning: [-Wincompatible-library-redeclaration]
