# Forms whose meaning is easy to mistake. The object must disassemble as that of GNU as does.
.text
    leal 0xd76aa478(%rax,%r10), %eax
    mov distant(%eip), %eax
    mov distant(%eax), %eax
    fild (%rax)
    fistp (%rax)
    rex64 mov %r8d, %eax
    rex64/fxsave distant(%r8)
    rex64 cvtsi2sd distant(%rip), %xmm0

.macro labelled
    nop
after_nop: .endm
    labelled
    jmp after_nop
.macro leaves_repetition
.rept 3
    cld
.exitm
.endr
    std
.endm
    leaves_repetition
.macro characters first, second
    mov $\first, %al
    mov $\second, %al
.endm
    characters ',', ' '
.irpc letter, 1,2
    .ascii "\260\letter"
.endr
.ifc rep stosb, rep stosb
    clc
.endif
.comm twice, 8, 8
.comm twice, 8, 8
.globl .Lexported, renamed, removed
.symver renamed, renamed@@@V1
.symver removed, removed@V1, remove
.Lexported:
    nop
renamed:
    nop
removed:
    nop
    addq $_GLOBAL_OFFSET_TABLE_, %rbx
    movabsq $_GLOBAL_OFFSET_TABLE_ + 8, %r11

.intel_syntax noprefix
start:
    jmp short middle
middle:
length = middle - start
    mov eax, middle - start
    mov eax, length
    mov eax, (end - start) / 2
    mov eax, dword ptr elsewhere
    lea rax, [rip + $]
end:
