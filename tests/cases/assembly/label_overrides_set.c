// test: run
// not-by-clang: it lets the assignment stand.
// A name that `.set` gave a value may later be defined as a label.
int ran;
__attribute__((used)) void fallback(void) {}
__asm__(".set chosen, fallback");
__attribute__((noinline)) void chosen(void) { ran = 1; }

__asm__(".data; .set twice, 7; .globl early, late; early: .quad twice; twice: .quad 9; late: .quad twice; .text");
extern long early, *late;

int main(void) {
  chosen();
  return !ran || early != 7 || *late != 9;
}
