// A symbol that only assembly names keeps its attributes in `-S` text.
// test: output
// flags: -O2 -S -o -
extern int absent __attribute__((weak)), nearby __attribute__((visibility("hidden")));

// CHECK: .weak absent
// CHECK: .hidden nearby
void name_both(void) { __asm__(".quad %c0, %c1" : : "s"(&absent), "s"(&nearby)); }
