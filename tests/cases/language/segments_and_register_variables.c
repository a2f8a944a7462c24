// test: run
// flags: -g
#include <asm/prctl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#if !defined __SEG_FS || !defined __seg_gs
#error the macros are missing
#endif

struct large { char bytes[203]; };
struct area {
  char small;
  unsigned low : 3, high : 9;
  long word;
  double real;
  long double extended;
  __int128 wide;
  _Complex float pair;
  int row[3];
  struct large large;
  struct area __seg_gs *self;
};
static struct area area;
typedef __attribute__((address_space(256))) struct area numbered;
_Static_assert(_Generic((numbered *)0, struct area *: 0, __seg_gs struct area *: 1), "");

register unsigned long stack_pointer __asm__("rsp");
register void *frame_pointer __asm__("rbp");

static long last(struct large large) { return large.bytes[202]; }

static int segments(void) {
  syscall(SYS_arch_prctl, ARCH_SET_GS, &area);
  numbered *p = 0;
  struct large filled;
  memset(&filled, 7, sizeof filled);
  p->small = -1, p->low = 5, p->high = 300, p->real = 1.5, p->extended = 2.5, p->wide = (__int128)3 << 70;
  p->pair = 1 + 2i, p->self = p;
  area.word = 40;
  p->self->word += 2;
  for (int i = 0; i < 3; i++) p->row[i] = i + 1;
  if (last(p->large = filled) != 7 || memcmp(&area.large, &filled, sizeof filled)) return 1;
  if (area.small != -1 || area.low != 5 || area.high != 300 || area.word != 42 || area.row[2] != 3) return 2;
  if (area.real != 1.5 || area.extended != 2.5 || area.wide >> 70 != 3 || __imag__ area.pair != 2) return 3;
  struct area copy = *p;
  if (p->high != 300 || p->extended + p->real != 4 || copy.wide != p->wide || last(p->large) != 7) return 4;
  __asm__("incq %0" : "+m"(p->word) : : "memory");
  return area.word != 43 || *(void *__seg_fs *)0 != __builtin_thread_pointer() ? 5 : 0;
}

static int registers(void) {
  char local;
  unsigned long seen;
  __asm__("mov %1, %0" : "=r"(seen), "+r"(stack_pointer));
  if (seen != stack_pointer || (unsigned long)&local - stack_pointer + 4096 > 8192) return 6;
  return frame_pointer != __builtin_frame_address(0) ? 7 : 0;
}

int main(void) { return segments() ?: registers(); }
