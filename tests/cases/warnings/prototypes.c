// Functions without prototypes, array parameters, and definitions that no header declares.
// test: diagnostics
// flags: -Wstrict-prototypes -Wmissing-prototypes -Wmissing-variable-declarations -Warray-parameter
int later_prototype(); // warning: [-Wstrict-prototypes] // warning: [-Wdeprecated-non-prototype]
int later_prototype(int value);
int earlier_prototype(int value);
int earlier_prototype(); // warning: [-Wstrict-prototypes] // warning: [-Wdeprecated-non-prototype]
int old_style(int);
int old_style(value) int value; { return value; } // warning: [-Wdeprecated-non-prototype]
int both_old(); // warning: [-Wstrict-prototypes] // warning: [-Wdeprecated-non-prototype]
int both_old(value) int value; { return value; } // warning: [-Wmissing-prototypes] // warning: [-Wdeprecated-non-prototype]
int empty(void);
int empty() { return 0; } // warning: [-Wstrict-prototypes]
int (*pointer)(); // warning: [-Wstrict-prototypes] // warning: [-Wmissing-variable-declarations]
int unannounced(void) { extern int inner(void); return inner(); } // warning: [-Wmissing-prototypes]
int inner(void) { return 0; } // warning: [-Wmissing-prototypes]
static int own(void) { return 0; }
inline int inlined(void) { return 0; }
__attribute__((overloadable)) int overloaded(int);
__attribute__((overloadable)) int overloaded(long);
__attribute__((overloadable)) int overloaded(int value) { return value; }
int main(void) { return own(); }

int initialized = 1; // warning: [-Wmissing-variable-declarations]
int tentative; // warning: [-Wmissing-variable-declarations]
extern int announced;
int announced = 1;
static int private;

void fixed(int values[2]);
void fixed(int values[2]);
void fixed(int values[3]); // warning: [-Warray-parameter]
void fixed(int *values);
void fixed(int values[]);
void varying(int count, int values[count]);
void varying(int count, int values[*]); // warning: [-Warray-parameter]
void varying(int count, int values[]);

int narrow(char);
int narrow(value) char value; { return value; } // warning: [-Wdeprecated-non-prototype] // warning: [-Wknr-promoted-parameter]
