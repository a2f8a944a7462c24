// -fcf-protection marks each place that an indirect branch may reach, and says so in a note.
// test: output
// flags: -O2 -S -fcf-protection
#if __CET__ != 3
#error
#endif

// CHECK-LABEL: visible:
// CHECK: endbr64
// CHECK: .note.gnu.property
int visible(void) { return 1; }
