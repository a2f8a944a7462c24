// test: run
// Macros expand in these pragmas, and `align` shares its stack with `pack`.
#define NAME absent
#define TARGET abs
#pragma weak NAME
#pragma redefine_extname magnitude TARGET
int absent(void), magnitude(int);

#pragma pack(0x2)
#pragma options align=natural
struct natural { char c; long l; };
#pragma align=packed
struct packed { char c; long l; };
#pragma options align=reset
#pragma options align=reset
struct restored { char c; long l; };
_Static_assert(sizeof(struct natural) == 16 && sizeof(struct packed) == 9 && sizeof(struct restored) == 10, "");

int main(void) { return absent || magnitude(-3) != 3; }
