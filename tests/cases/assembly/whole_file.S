// A preprocessed assembly file, with sections, symbols, relocations and unwind directives.
// test: run
// stdout: 42 from assembly
#define ANSWER 42
    .section .rodata.str1.1, "aMS", @progbits, 1
.Lformat: .string "%d from %s\n"
.Lname: .asciz "assembly"
    .section .data.rel.ro, "aw"
    .p2align 3
names: .quad 0, .Lname
    .section .tdata, "awT", @progbits
half: .long ANSWER / 2
    .lcomm scratch, 8
    .weak missing
    .section .text.main, "axG", @progbits, main, comdat
    .globl main
    .type main, @function
main:
    .cfi_startproc
    push %rbx
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbx, 0
    mov %fs:half@tpoff, %esi
    add %esi, scratch(%rip)
    add scratch(%rip), %esi
    lea .Lformat(%rip), %rdi
    mov names+8(%rip), %rdx
    xor %eax, %eax
    call printf@PLT
    mov missing@GOTPCREL(%rip), %rax
    pop %rbx
    .cfi_def_cfa_offset 8
    ret
    .cfi_endproc
    .size main, . - main
    .section .note.GNU-stack, "", @progbits
