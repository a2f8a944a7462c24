// Every statement clobbers the flags, and the dump says so.
// test: output
// flags: -S -emit-llvm -o -

// CHECK: "=r,0,~{dirflag},~{fpsr},~{flags}"
int incremented(int a) {
    __asm__("addl $1, %0" : "+r"(a));
    return a;
}
