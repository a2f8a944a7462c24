// A second definition of a tag must say what the first did.
// test: diagnostics
// flags: -std=c23
struct name { int a; };
struct name { int b; }; // error: redefinition of 'name' with other contents
struct type { int a; };
struct type { const int a; }; // error: with other contents
struct width { int a : 3; };
struct width { int a : 4; }; // error: with other contents
struct length { int (*a)[]; };
struct length { int (*a)[2]; }; // error: with other contents
union order { int a; long b; };
union order { long b; int a; }; // error: with other contents
struct nested { struct nested { int a; } a; }; // error: redefinition of 'nested'
enum value { A = 1 };
enum value { A = 2 }; // error: with other contents
enum other { A = 1 }; // error: redefinition of 'A'
__attribute__((aligned(8 words))) int garbled; // error: the arguments of 'aligned' are not expressions
