// test: diagnostics
#define EARLIER(x) unsafe(x)
#define JOIN(a, b) a##b
#define IGNORE(x)
int unsafe(int);
#pragma GCC poison unsafe other
#pragma GCC poison unsafe
int allowed(void) { return EARLIER(1); }
int written(void) { return unsafe(1); } // error: poisoned identifier 'unsafe'
int pasted(void) { return JOIN(un, safe)(1); } // error: poisoned identifier 'unsafe'
IGNORE(other) // error: poisoned identifier 'other'
#define LATER other // error: poisoned identifier 'other'
#ifdef other // error: poisoned identifier 'other'
other
#endif
const char *quoted = "unsafe";
_Pragma("clang poison third")
int third; // error: poisoned identifier 'third'
#pragma GCC poison IGNORE // warning: poisoning existing macro
