// Once a pragma has unrolled a loop, its counter is a constant.
// test: output
// flags: -S -o -
// check: CHECK -O1
// check: CHECK -O2 --target=bpfel
// CHECK-COUNT-99: round {{[0-9]+}}
// CHECK: round 99
void all(void) {
#pragma unroll
    for (int i = 0; i < 100; i++) __asm__ volatile("# round %c0" : : "i"(i));
}
