//! The assembler's options, line ends, modes and rarer spellings, beside GNU as.

use sancc_tests::{Checked, Sandbox};

fn expect(source: &str, script: &str, stdout: &str) -> Checked {
    Sandbox::with_files(&[("a.s", source)]).expect(script, stdout)
}

/// Requires the same of both objects, as the `inspector` prints them.
fn expect_as_gnu_as(source: &str, inspector: &str) -> Checked {
    expect(source, &format!("as a.s -o a.o; {inspector} a.o > theirs; $CC -c a.s; {inspector} a.o | diff theirs -"), "")
}

#[test]
fn rarer_spellings_give_the_bytes_of_gnu_as() -> Checked {
    let source = "fxsaveq (%rdi); fxrstorq (%rdi); xsaveq (%rdi); xrstorq (%rdi); xsaveoptq (%rdi); xsave (%rdi)
        pcmpestriq $1, %xmm1, %xmm2; inb %dx; inw %dx; inl $5; outb %dx; outl $7; faddp %st(1), %st; fmulp %st(2), %st
        stosb (%rdi); scasq (%rdi); lodsw (%rsi); fnstcww (%rdi)
        .data
        .dc.a 1; .dc.b 2; .dc.w 3; .dc 4; .dc.l 5; .dc.s 1.5; .dc.d 2.5; .ds.b 3; .ds.w 2, 7; .ds 1; .ds.l 1; .ds.d 1
        .dcb.b 2, 9; .dcb.w 2, 0x102; .dcb.l 1, 8; .balign 4; .long 1; .p2alignl 5, 0x01020304; .short 1; .balignw 8, 0x506
        .set step, 1; .eqv next, step + 1; .byte next; .set step, 5; .byte next * 2; .string8 \"a\"";
    expect_as_gnu_as(source, "objdump -s -j .text -j .data")
}

#[test]
fn code32_is_32_bit_code() -> Checked {
    let source = ".code32
        start: nop; inc %eax; push %ebp; push $1; push $start; pushf; popfl; pushal; popa; push %ds; pop %es; lgdt table
        mov 4(%esp), %ebx; mov table, %ecx; mov 0xfee00000, %edx; movl $1, table(,%eax,4); mov %cr0, %eax; mov %eax, %ds
        rep movsl; stosb; xlat; call start; call *%eax; jmp *(%ebx); jne start; 1: loop 1b; jecxz 1b; ljmp $8, $wide
        lea 8(%ebx,%ecx), %edx; leave; lret; iret; ret; .code64
        wide: inc %eax; push %rbp; ret
        table: .long 0";
    expect_as_gnu_as(source, "objdump -dr -M i386")?;
    let sandbox = Sandbox::default();
    for line in ["push %rax", "mov %r8d, %eax", "mov a(%rip), %eax", "mov (%bx), %ax", "mov %sil, %al", "swapgs"] {
        sandbox.write("a.s", format!(".code32\n{line}\n"));
        sandbox.shell("$CC -c a.s").refused("a.s:2:1: error: ")?;
    }
    Ok(())
}

#[test]
fn frames_go_where_the_text_says() -> Checked {
    let source = ".cfi_sections .debug_frame
        f: .cfi_startproc; .cfi_return_column 3; push %rbp; .cfi_adjust_cfa_offset 8; ret; .cfi_endproc";
    let script = "$CC -c a.s; readelf -wf a.o | grep -oE '\\.\\w+_frame|column: +3|offset: 16' | tr -s ' '";
    expect(source, script, ".debug_frame\ncolumn: 3\noffset: 16\n")
}

#[test]
fn symver_can_hide_the_plain_name() -> Checked {
    let source =
        ".globl a, b, c; a: b: c: ret; .symver a, a@V1, local; .symver b, b@V1, hidden; .symver c, c@V1, remove";
    expect_as_gnu_as(source, "symbols() { readelf -sW $1 | grep NOTYPE | cut -d : -f 2 | sort; }; symbols")
}

#[test]
fn every_line_end_ends_a_comment() -> Checked {
    let script = r##"for end in '\n' '\r\n' '\r'; do
            printf "# a comment$end.globl f // another$end/* $end */ f: ret$end" > a.s; $CC -c a.s; nm a.o
            printf "$end/* $end */${end}bogus" > a.s; fails $CC -c a.s 2>&1 | cut -d ' ' -f 1
            printf "; a comment${end}define void @f() {$end ret void$end}" > a.ll; $CC -c a.ll; nm a.o
        done | sort | uniq -c"##;
    expect("", script, "      6 0000000000000000 T f\n      3 a.s:4:1:\n")?;
    let sandbox = Sandbox::with_files(&[("a.s", "nop\n/* open\nret")]);
    sandbox.shell("$CC -c a.s").refused("a.s:2:1: error: unterminated /* comment")?;
    sandbox.shell("echo '# a comment' | iconv -t UTF-16LE > a.s; $CC -c a.s").refused("save it as UTF-8").map(drop)
}

#[test]
fn the_stack_is_not_executable_on_request() -> Checked {
    let script = r#"stack() { $CC -shared "$@" 2> /dev/null; readelf -lW a.out | grep GNU_STACK | grep -oE 'RWE?'; }
        cp a.s b.S; echo '.section .note.GNU-stack,"x"' > c.s
        stack a.s; stack -Wa,--noexecstack a.s; stack -Xassembler --noexecstack b.S c.s"#;
    expect(".globl f; f: ret", script, "RWE\nRW\nRW\n")
}

#[test]
fn warnings_are_shown_hidden_or_fatal() -> Checked {
    let script = r#"echo 'int main(void) { asm(".warning \"careful\""); }' > b.c
        for input in '-c a.s' '-c b.c' '-flto b.c'; do for flags in '' -Wa,-W -Wa,--fatal-warnings; do
            status=0; $CC $input $flags 2> log || status=$?; echo -n "$status$(matches -c careful log) "
        done; echo; done | uniq"#;
    expect(".warning \"careful\"", script, "01 00 11 \n")
}

#[test]
fn options_and_directives_reach_the_object() -> Checked {
    let source = ".include \"part.s\"; .byte FIVE; .incbin \"bytes\"; .ident \"made here\"; .print \"hello\"";
    let script = "mkdir one two; echo '.data; .byte 4' > one/part.s; printf '\\6' > two/bytes
        $CC -Ione -Wa,-I,two -Wa,--defsym -Wa,FIVE=5 -c a.s; objdump -s a.o | grep -o -e 040506 -e 'made here'";
    expect(source, script, "hello\n040506\nmade here\n")?;
    Sandbox::with_files(&[("a.s", "")]).shell("$CC -Wa,--32 -c a.s").refused("unsupported assembler option").map(drop)
}

#[test]
fn assembly_gets_lines_under_g() -> Checked {
    let script = "echo '#include \"a.s\"' > b.S
        for flags in '-g a.s' '-gdwarf-4 a.s' '-g b.S'; do
            $CC -shared -Wa,--noexecstack $flags; llvm-dwarfdump-19 --verify --quiet a.out
            for name in f g; do addr2line -s -e a.out $(nm a.out | grep \" $name$\" | cut -d ' ' -f 1); done | paste -s
        done | uniq";
    expect("nop\nf: ret\n.section .text.other,\"ax\"\n\ng: ret", script, "a.s:2\ta.s:5\n")
}

#[test]
fn cet_h_marks_an_assembly_file() -> Checked {
    let script = r#"printf '#include <cet.h>\nf: _CET_ENDBR\nret\n' > b.S; echo '#include <cet.h>' | $CC -xc -fsyntax-only -
        survey() { $1 -fcf-protection=$kind -c b.S; readelf -n b.o; objdump -d b.o; }
        for kind in full branch return none; do
            survey $CC > ours; survey clang-19 | diff ours -; matches -c -e endbr64 -e SHSTK ours
        done"#;
    expect("", script, "2\n1\n1\n0\n")
}
