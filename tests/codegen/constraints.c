// Prints what each constraint and modifier makes of its operand. gcc's build must print the same.
int printf(const char *, ...);

typedef unsigned __int128 Wide;
typedef float Floats __attribute__((vector_size(16)));
struct Small { short a, b; };
struct Pair { long a, b; };

static volatile long five = 5;
__attribute__((used)) static int cells[4] = {1, 2, 3, 4};
__attribute__((used)) static int answer(void) { return 42; }

// The text that a template becomes.
#define TEXT(template, ...)                                                                              \
    {                                                                                                    \
        const char *text;                                                                                \
        __asm__ volatile(".pushsection .rodata\n1: .asciz \"" template "\"\n.popsection\nlea 1b(%%rip), %[text]" \
                         : [text] "=r"(text) : __VA_ARGS__);                                             \
        printf("%d: %s\n", __LINE__, text);                                                              \
    }

// The value of an expression after some statements.
#define VALUE(result, ...)                                     \
    {                                                          \
        char c = five;                                         \
        int i = five;                                          \
        long l = five, m = five + 1;                           \
        Wide w = (Wide)five << 64 | 7;                         \
        double d = five;                                       \
        long double e = five;                                  \
        __VA_ARGS__;                                           \
        printf("%d: %ld\n", __LINE__, (long)(result));         \
    }

static void modifiers(char c, short s, int i, long l, float f, double d, long double e, Floats v) {
    TEXT("%1 %2 %3 %4", "a"(c), "b"(s), "c"(i), "d"(l))
    TEXT("%b1 %h1 %w1 %k1 %q1 %V1 %P1 %X1", "c"(i))
    TEXT("%b1 %w1 %k1 %a1 %A1", "S"(l))
    TEXT("%a1", "D"(i))
    TEXT("%1 %x1 %t1 %g1 %k1 %d1", "Yz"(v))
    TEXT("%z1 %z2 %z3 %z4", "r"(c), "r"(s), "m"(i), "r"(l))
    TEXT("%Z1 %Z2 %Z3 %Z4 %Z5 %Z6", "m"(s), "m"(i), "m"(l), "m"(f), "m"(d), "m"(e))
    TEXT("%B1 %W1 %L1 %Q1 %S1 %T1", "r"(i))
    TEXT("<%Z1> %y1 %2 %3", "t"(e), "u"(d), "f"(f))
    TEXT("%1 %c1 %P1 %p1 %a1 %n1 %b1 %q1", "i"(300))
    TEXT("%1 %c1 %P1 %p1 %a1", "i"(&cells[0]))
    TEXT("%1 %2 %3 %4 %5", "i"((unsigned char)200), "n"((unsigned short)0x8000), "i"(~0u), "i"((_Bool)1), "i"((Wide)9))
    TEXT("%1 %2 %3 %4", "g"(7), "X"(7), "C"(0), "Kr"((unsigned char)200))
    TEXT("%1 %2 %3", "Nd"((unsigned short)0x3f8), "Nd"(0x80), "Ic"(40))
    TEXT("%1 %k1", "A"((Wide)l))
    TEXT("a{b|c}d %{e%|f%} g|h {i|j%}k}l {m} 100%%", "i"(0))
    register long tenth __asm__("r10") = l;
    TEXT("%1 %2 %3", "r"((long)tenth), "r"((tenth)), "g"(tenth))
}

static void classes(void) {
    VALUE(i, __asm__("movzbl %h1, %0" : "=R"(i) : "Q"(l << 8)))
    VALUE(c, __asm__("addb %1, %0" : "+q"(c) : "q"(c)))
    VALUE(l, __asm__("add %1, %0" : "+U"(l) : "l"(m) : "rax", "rcx"))
    VALUE(l, __asm__("lea (%1,%2), %0" : "=bc"(l) : "ab"(l), "a"(m)))
    VALUE(l, __asm__("lea (%1,%2), %0" : "=r"(l) : "A"(l), "a"(m)))
    VALUE(l + m, __asm__("lea (%2,%3), %0; mov $1, %1" : "=Q"(l), "=Q"(m) : "Q"(l), "Q"(m), "Q"(i), "Q"(c)))
    VALUE(l, __asm__("lea %a1, %0" : "=r"(l) : "p"((char *)l + 3)))
    VALUE(d * 2, __asm__("addsd %1, %0" : "+x"(d) : "v"(0.5)))
    VALUE(d, __asm__("addsd %1, %0" : "+x"(d) : "xm"(d)))
    VALUE(l, __asm__("movq %1, %0" : "=r"(l) : "r"(d)))
    VALUE(l, __asm__("movq %1, %0" : "=r"(l) : "F"(1.5)))
    VALUE(l, __asm__("movq %1, %0" : "=r"(l) : "G"(1.0)))
    VALUE(l, __asm__("movq %1, %0" : "=r"(l) : "ir"(1L << 40)))
    VALUE(d, __asm__("fadd %2, %0" : "=&t"(d) : "0"(d), "f"(4.0)))
    VALUE(e, __asm__("fld %1; fmul %2, %0" : "=&t"(e) : "f"(e), "f"(e)))
    VALUE(e, __asm__("fmulp" : "=t"(e) : "0"(e), "u"(3.0L) : "st(1)"))
    VALUE(e * 10 + d, __asm__("fld1" : "=t"(d), "=u"(e) : "0"(e)))
    VALUE(i, __asm__("fistpl %0" : "=m"(i) : "t"(e + 2) : "st"))
    VALUE(l, int (*found)(void); __asm__("lea %P1(%%rip), %0" : "=r"(found) : "X"(answer)); l = found())
}

static void memory(void) {
    VALUE(l, __asm__("mov %H1, %0" : "=r"(l) : "o"(w)))
    VALUE(i, __asm__("add%z0 %1, %0" : "+m<>"(i) : "ir"(3)))
    VALUE(i, __asm__("mov %1, %0" : "=r"(i) : "m"(cells)))
    VALUE(l, void *target; __asm__ volatile("lea 1f(%%rip), %0; mov %0, %1; jmp %A1; ud2; 1:" : "=&r"(m), "=m"(target)))
    VALUE(i, struct { int field : 5; } s = {i}; __asm__("inc %0" : "+rm"(s.field)); i = s.field)
    VALUE(l, struct { long a[4]; } big = {{l}}; __asm__("incq %0" : "+r,m"(big)); l = big.a[0])
}

static void wide_operands(void) {
    VALUE(w >> 64, __asm__("mulq %2" : "=A"(w) : "a"(1ul << 63), "r"(m)))
    VALUE((w >> 64) * 100 + w, __asm__("xchg %%rax, %%rdx" : "+A"(w)))
    VALUE((w >> 64) * 100 + w, __asm__("" : "+r"(w)))
    VALUE((w >> 64) * 100 + w, __asm__("" : "+g"(w)))
    VALUE((w >> 64) * 100 + w, Wide other = w + 1; __asm__("" : "=g"(w) : "0"(other)))
    VALUE((w >> 64) * 100 + w, __asm__("paddq %0, %0" : "+x"(w)))
    VALUE((w >> 64) * 100 + w, __asm__ goto("xchg %%rax, %%rdx; jmp %l[on]" : "+A"(w) : : : on); w = 0; on:)
    VALUE(l, register Wide pair __asm__("rsi") = w; __asm__("lea (%%rsi,%%rdi,8), %0" : "=a"(l) : "r"(pair)))
    VALUE(l, struct Pair pair = {l, m}; __asm__("xchg %%rax, %%rdx" : "+A"(pair)); l = pair.a * 10 + pair.b)
    VALUE(l, struct Small small = {l, m}; __asm__("rol $16, %0" : "+r"(small)); l = small.a * 10 + small.b)
    VALUE(e, __asm__("" : "+g"(e)))
    VALUE(l, Floats v = {1, 2, d}; __asm__("" : "+g"(v)); __asm__("" : "+X"(v)); l = v[2])
}

static void matching(void) {
    VALUE(i, __asm__ goto("shr $32, %1; incl %0; jmp %l[shared]" : "=a"(i) : "a"(l << 32) : : shared); i = 0; shared:)
    VALUE(l, __asm__("add %2, %0" : "=r,r"(l) : "0,0"(40L), "r,m"(m)))
    VALUE(l, __asm__("add %1, %0" : "+m,r"(l) : "r,m"(m)))
    VALUE(l, __asm__("mov %1, %0" : "=m,m,r"(l) : "i,r,m"(m)))
    VALUE(l, __asm__("shlq %b2, %0" : "=r,m"(l) : "0,0"(l), "I,c"(i)))
    VALUE(l, __asm__("lea (%1,%2), %0" : "=?r,&r"(l) : "!r,r"(l), "*r,^r#m"(m)))
    VALUE(l, __asm__("add %2, %0" : [sum] "=r"(l) : "%[sum]"(l), "r"(m)))
    VALUE(l, __asm__("add %2, %0" : "+r"(l) : "r"(m)))
    VALUE(l, __asm__("movsbq %1, %0" : "=r"(l) : "0"((char)-c)))
    VALUE(c, __asm__("shr $32, %1; inc %0" : "=r"(c) : "0"(l << 32)))
    VALUE(i, __asm__("shr $32, %q0" : "=a"(i) : "0"(9L << 32)))
    VALUE(d, __asm__("cvtss2sd %1, %0" : "=x"(d) : "0"((float)m)))
    VALUE(l, Floats v; __asm__("shufps $0, %1, %0" : "=x"(v) : "0"((float)m)); l = v[3])
    VALUE(l, __asm__("" : "=r"(l) : "0"(d)))
    VALUE(e, __asm__("fchs" : "=t"(e) : "0"(d)))
}

#define FLAG(condition) VALUE(l, __asm__("cmp %1, %2" : "=@cc" #condition(l) : "r"(i), "r"(-i)))

static void flags_and_clobbers(void) {
    FLAG(a) FLAG(ae) FLAG(b) FLAG(be) FLAG(c) FLAG(e) FLAG(g) FLAG(ge) FLAG(l) FLAG(le) FLAG(o) FLAG(p) FLAG(s) FLAG(z)
    FLAG(na) FLAG(nae) FLAG(nb) FLAG(nbe) FLAG(nc) FLAG(ne) FLAG(ng) FLAG(nge) FLAG(nl) FLAG(nle) FLAG(no) FLAG(np)
    FLAG(ns) FLAG(nz)
    VALUE(l + m, __asm__("mov $1, %%eax; mov $2, %%edx; lea (%%rax,%%rdx), %0" : "=r"(l) : : "0", "1", "17", "%ecx"))
    VALUE(d, __asm__ volatile("pxor %%xmm0, %%xmm0; pxor %%xmm1, %%xmm1" : : : "xmm0", "xmm1", "mm0", "st(7)", "fpsr"))
}

int main(void) {
    modifiers(1, 2, 3, 4, 5, 6, 7, (Floats){8});
    classes();
    memory();
    wide_operands();
    matching();
    flags_and_clobbers();
}
