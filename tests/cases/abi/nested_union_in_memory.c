// A member that would go in memory by itself takes the whole union with it.
// test: output
// flags: -S -emit-llvm
union mixed { long double real; int whole; };
union outer { union mixed inner; long words[2]; };

// CHECK: @take(ptr byval
void take(union outer value) {}
