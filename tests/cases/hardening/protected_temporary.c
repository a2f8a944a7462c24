// An array in a returned struct earns a canary, as one in a variable does.
// test: output
// flags: -O2 -S -fstack-protector
struct text { char letters[20]; } make(void);

// CHECK: __stack_chk_fail
int second(void) { return make().letters[1]; }
