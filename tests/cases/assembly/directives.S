// Subsections, `.altmacro`, names for registers, `.reloc` and Intel syntax.
// test: run
counter = %ecx
.set pointer, %rsi

.altmacro
.macro entry number, tail
    LOCAL start
start: value&number: .long number * 10 tail, . - start
.endm
.macro table count
    entry %count, <+ 1>
    .if count
    table %(count - 1)
    .endif
.endm
.data 1
    table 2
.noaltmacro
.data
before: .long 0
patched: .quad 0
.reloc patched, R_X86_64_64, value1 + 4
.reloc ., R_X86_64_NONE

.text
.globl main
main:
    lea before(%rip), pointer
    mov 12(pointer), counter
    cmp $21, counter
    jne 2f
.subsection 1
2:  mov $1, %eax
    ret
.previous
.intel_syntax noprefix
    mov rax, qword ptr [rip + patched]
    cmp dword ptr -4[rax], 11
    jne 2b
    mov edx, 2
    lea rdi, [rsi + rdx * 4 + (1 << 3) - 4]
    movzx eax, BYTE PTR [8 * rdx + rdi]
    sub eax, DWORD PTR value0[rip]
    ret
.att_syntax
.section .note.GNU-stack, "", @progbits
