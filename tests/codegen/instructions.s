# Instructions and directives that must assemble to the bytes that GNU as gives.
    .text
start:
    movb $1, %ah; movw $-2, (%rax); movl $0xffffffff, %r9d; movq $-1, %rax; movq $0x100000000, %rcx
    movabsq $1, %rdx; movabs 0x1122334455667788, %al; mov %fs:0x28, %rax; mov %ds, %eax
    movzbl (%rdi,%rsi), %eax; movswq -2(%rbp), %r8; movslq %eax, %rax; movsx %al, %cx; movzwl %r13w, %r13d
    lea 8(,%rax,8), %rbx; lea (%r13), %rax; lea (%rsp), %eax; lea 1(%eax,%ecx,2), %edx; lea 16(%rip), %rax
    lea start(%rip), %rsi; leaq 2*(3+4)(%rax), %rax
    add $1, %al; addl $127, %eax; add $128, %eax; andl $0xfffffff0, %ecx; subq $-128, 8(%rsp); cmpb $'a', (%rsi)
    test (%rax), %ecx; testb $0x80, %dil; xchg %eax, %eax; xchg %rbx, %rax; xchg (%rdx), %cl
    shl %eax; sal $3, %rbx; sar %cl, %dx; rolb $1, (%rax); shld %rax, %rdx; shrd $4, %eax, (%rdi)
    imul $3, %eax; imul $1000, (%rsi), %r10; imulq (%rdi); divl %ecx; negq %r15; bt $63, %rax; bswap %r8d
    cltq; cqto; cltd; cwtl; setz %al; setnae (%rax); cmovngel %eax, %ebx; cmovl %rax, %rbx
    push $1; pushq $0x1000; push (%rax); pop %r12; pushf; popfq; enter $16, $0; leave; ret $8; retq; rep ret
    call *%rax; callq *8(%rbx); jmp *(%rax,%rcx,8); notrack jmp *%rdx; call start; jrcxz 1f; loop 1f
1:  lock cmpxchg %ecx, (%rdi); lock; xaddq %rax, (%rsi); lock cmpxchg16b (%r8); rep movsb; rep stosq; repne scasb
    movsl; lodsb; cpuid; rdtsc; pause; mfence; syscall; int3; ud2; endbr64; xgetbv; inb $0x60, %al; out %al, (%dx)
    nop; nopl 0(%rax,%rax,1); nopw (%rax); prefetcht0 64(%rdi); crc32b %al, %ecx; crc32q (%rsi), %rdx
    flds (%rax); fldl 8(%rax); fldt (%rsp); fildll (%rax); fistps (%rax); fimull (%rax); fxch; fld %st(2); fstp %st
    fsub %st(1), %st; fsub %st, %st(1); fsubp; fsubrp %st, %st(2); fdivr %st(3); fdivp %st, %st(1); fucomip %st(1), %st
    fnstsw %ax; fnstcw (%rsp)
    movd %eax, %xmm0; movd %xmm1, %rax; movq %xmm2, %xmm3; movq %xmm2, (%rax); movq %rax, %mm1; movsd (%rax), %xmm9
    movaps %xmm1, %xmm10; cvtsi2sdq (%rax), %xmm0; cvtsi2ssl %eax, %xmm0; cvttsd2si %xmm0, %rax; pshufd $0x1b, %xmm0, %xmm1
    cmpltps %xmm1, %xmm2; cmpneqsd (%rax), %xmm2; pclmulhqlqdq %xmm1, %xmm2; pblendvb %xmm0, %xmm1, %xmm2
    pextrw $2, %xmm0, %eax; pinsrq $1, %rax, %xmm0; pmovmskb %xmm0, %eax; psrldq $8, %xmm3; aesenc (%rdi), %xmm0
    shlx %rax, (%rbx), %rcx; andn %eax, %ebx, %ecx; mulx %rax, %rbx, %rcx; rorx $7, %eax, %ebx; tzcnt %ax, %bx
    vpaddd (%rax), %ymm1, %ymm2; vcmpge_oqps %ymm0, %ymm1, %ymm2; vcvtpd2psy (%rax), %xmm0; vzeroupper
    vpgatherdd %ymm0, (%rax,%ymm1,4), %ymm2; vmovq %xmm0, -0x150(%rbp); vfmadd231sd %xmm0, %xmm1, %xmm2
    vaddps 64(%rax){1to16}, %zmm1, %zmm2{%k1}{z}; vaddpd {rz-sae}, %zmm0, %zmm1, %zmm2; vpcmpnequb %zmm0, %zmm1, %k2
    kmovq %k1, %rax; vmovdqu8 %ymm17, 32(%rdi){%k3}

    .macro twice operation, count=2, operands:vararg
    .rept \count
    \operation \operands
    .endr
    .endm
    twice add, 3, %eax, %ebx
    twice operation=nop
    .irp number, 8, 15
    inc %r\number\()d
    .endr
    .set counter, 0
    .irpc digit, 123
    .set counter, counter * 10 + \digit
    .ifeq counter - 12
    .byte counter
    .elseif counter > 100
    .short counter
    .else
    .ascii "a;#\"\101\x42\n"
    .endif
    .endr
2:  jne 3f; jmp 2b
    .skip 124, 0x90
3:  jz 2b
    .balign 16, 0xcc
    .long 3b - 2b, (3b - start) / 2, 1 << 4 | 3, ~0, !0, 7 % 4, 0b101, 017
    .uleb128 3b - start, 300
    .sleb128 -129
    .fill 3, 2, 0x1234
    .quad end - .
    .double 1.5e3
    .org . + 3, 1
end:
