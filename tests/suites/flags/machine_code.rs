//! The flags and attributes that shape machine code.

use super::compare_macros;
use sancc_tests::{Checked, Sandbox};

/// Has a jump table, a computed goto, indirect calls, copies, variable arguments and a thread's variable. Prints 82.
const BUSY: &str = r#"int printf(const char *, ...);
    struct block { long words[9]; } first = {{1, 2}}, second;
    static _Thread_local int calls;
    static int table[20000] = {3}, zeros[20000];
    __attribute__((weak)) int absent(void);
    __attribute__((noinline)) static int sum(int count, ...) {
        __builtin_va_list list; __builtin_va_start(list, count);
        while (count--) calls += __builtin_va_arg(list, int);
        return calls;
    }
    int (*volatile pointer)(int, ...) = sum;
    __attribute__((noinline)) int choose(int x) {
        switch (x) { case 0: return sum(1, 4); case 1: return pointer(2, 5, 6); case 2: return table[x - 2];
            case 3: second = first; return second.words[1]; case 4: first = (struct block){0}; return zeros[x]++;
            case 5: table[x] = 9; }
        static void *const places[] = {&&one, &&two};
        goto *places[x & 1];
        one: return 50; two: return 8 + !!absent;
    }
    int main(void) { int total = 0; for (int x = 0; x < 7; x++) total += choose(x); printf("%d\n", total); }"#;

/// `each_way` builds `a.o` directly, from assembly text, from the dump and from a stored module, and runs a command.
const EACH_WAY: &str = r#"each_way() {
        $CC $flags -c a.c; eval "$1"
        $CC $flags -S a.c; as a.s -o a.o; eval "$1"
        $CC $flags -S -emit-llvm a.c; llvm-as-19 a.ll; $CC -c a.ll; eval "$1"
        $CC $flags -flto -c a.c -o stored.o; $CC -r -nostdlib stored.o -o a.o; eval "$1"
    }
    code() { objdump -dr --no-show-raw-insn a.o; }
"#;

fn expect(source: &str, script: &str, stdout: &str) -> Checked {
    Sandbox::with_files(&[("a.c", source)]).expect(&format!("{EACH_WAY}{script}"), stdout)
}

#[test]
fn the_macros_are_clangs() -> Checked {
    let flags = "-mno-sse -mno-sse2 '-msse4.2 -mno-sse' '-mno-sse -mavx' -mgeneral-regs-only -mcmodel={kernel,medium,large} -fexceptions";
    expect("", &compare_macros("SSE|AVX|code_model|EXCEPTIONS", flags), "same\n")
}

#[test]
fn forbidden_registers_stay_untouched() -> Checked {
    let script = r#"for flags in '-O0 -mno-sse -mno-mmx -mno-80387' '-O2 -mgeneral-regs-only'; do
            each_way 'code | matches -c xmm; $CC a.o; ./a.out'
        done | sort -u
        echo 'struct { long words[4]; } a, b; ON void f(void) { a = b; }' > a.c
        for on in '' '__attribute__((target("no-sse")))' '__attribute__((target("general-regs-only")))'; do
            $CC -O2 "-DON=$on" -c a.c; code | matches -o xmm | uniq | wc -l
        done
        $CC -O2 -mno-sse '-DON=__attribute__((target("sse2")))' -c a.c; code | grep -o xmm | uniq | wc -l
        echo 'int f(int x) { __asm__("" : : : "xmm0"); return x * (int)(-1.5 * 4); } int main(void) { return f(2) + 12; }' > a.c
        $CC -mgeneral-regs-only a.c; ./a.out
        echo 'T f(T x) { return x + 1; }' > a.c
        fails $CC -c -mno-sse -DT=double a.c 2>&1 | grep -o 'with SSE turned off'
        fails $CC -c -mno-80387 '-DT=long double' a.c 2>&1 | grep -o 'with the x87 turned off'"#;
    expect(BUSY, script, "0\n82\n1\n0\n0\n1\nwith SSE turned off\nwith the x87 turned off\n")
}

#[test]
fn symbols_may_be_as_far_apart_as_the_code_model_says() -> Checked {
    let script = r#"for flags in '-O2 -mcmodel=medium' '-O0 -mcmodel=large' '-O2 -mcmodel=large -fPIC'; do
            each_way '$CC a.o -Wl,--section-start=.ldata=0x200000000; ./a.out'
        done | uniq
        $CC -O2 -mcmodel=large -fno-pie -ffunction-sections -c a.c; objcopy --rename-section .text.choose=.far a.o
        $CC -no-pie a.o -Wl,--section-start=.far=0x300000000,--no-eh-frame-hdr,--noinhibit-exec 2> /dev/null; ./a.out
        $CC -O2 -mcmodel=kernel -fno-pie -fstack-protector-all -c a.c; code | grep -o '%gs:0x28' | uniq
        ld -Ttext=0xffffffff81000000 -e main --defsym={printf,__stack_chk_fail}=main a.o"#;
    expect(BUSY, script, "82\n82\n%gs:0x28\n")
}

#[test]
fn no_indirect_branch_is_left_under_retpoline() -> Checked {
    let script = r#"for flags in '-O0 -mretpoline' '-O2 -mretpoline -fno-plt'; do
            each_way 'code | matches -cE "(call|jmp) +\*"; $CC a.o; ./a.out'
        done | sort -u
        flags='-O2 -mretpoline-external-thunk -mfunction-return=thunk-extern'
        each_way 'code | matches -oE "\bret|__x86_[a-z_0-9]*" | sort -u | paste -s' | uniq
        $CC -O2 -mharden-sls=all -c a.c; code | grep -A1 -E '\bret|jmp +\*' | matches -cvE 'ret|jmp|int3|^--'
        for tables in -f{,no-}jump-tables; do $CC -O2 $tables -c a.c; code | grep -c 'jmp  *\*'; done"#;
    expect(BUSY, script, "0\n82\n__x86_indirect_thunk_r11\t__x86_return_thunk\n0\n3\n2\n")
}

#[test]
fn registers_are_cleared_on_return() -> Checked {
    let source = "long f(long a, long b) { return a * b; }
        __attribute__((zero_call_used_regs(\"skip\"))) long g(long a, long b) { return a * b; }";
    let script = r#"cleared() { code | matches -oE 'xor +%e..,|xor +%r..?d,|xorps|fldz' | wc -l; }
        for choice in used-gpr all-gpr-arg all-gpr all-arg all skip; do
            flags="-O2 -fzero-call-used-regs=$choice"; each_way cleared | uniq
        done | paste -s"#;
    expect(source, script, "2\t6\t8\t14\t32\t0\n")
}

#[test]
fn gprof_counts_the_calls() -> Checked {
    let script = r#"for flags in '-O2 -pg' '-O2 -pg -mfentry -fno-pie -no-pie'; do
            $CC $flags a.c; ./a.out; gprof -b -p a.out | awk '$NF == "choose" { print $4 }'
        done | paste -s"#;
    expect(BUSY, script, "82\t7\t82\t7\n")
}

#[test]
fn there_is_room_for_patches_as_with_clang() -> Checked {
    let source = "int f(void) { return 1; } __attribute__((patchable_function_entry(0))) int g(void) { return 2; }";
    let script = r#"survey() { nm a.o | grep ' f$'; readelf -rW a.o | grep -A2 __patchable | grep -o '\.text + .*'; code | grep 'mov.*0x1,' | cut -d: -f1; }
        for flags in '-O2 -fpatchable-function-entry='{5,'5,2','3 -fcf-protection'}; do
            clang-19 $flags -c a.c; survey > theirs; each_way 'survey | diff theirs -'; wc -l < theirs
        done | uniq"#;
    expect(source, script, "3\n")
}

#[test]
fn the_stack_is_aligned_as_asked() -> Checked {
    let source = r#"int printf(const char *, ...);
        __attribute__((naked)) long offset(void) { __asm__("lea 8(%rsp), %rax; and $63, %eax; ret"); }
        __attribute__((noinline)) long inner(void) { volatile long local = 0; return offset() + local; }
        __attribute__((naked)) long askew(void) { __asm__("call inner; ret"); }
        int main(void) { printf("%ld\n", CALL); }"#;
    let script = r#"for flags in '-O2 -mstackrealign -DCALL=askew()%16' '-O2 -mstack-alignment=8 -DCALL=askew()%16' \
            '-O2 -mstack-alignment=64 -mstackrealign -DCALL=askew()'; do $CC $flags a.c; ./a.out; done | uniq
        $CC -O2 '-DCALL=askew()%16' a.c; ./a.out"#;
    expect(source, script, "0\n8\n")
}

#[test]
fn the_guard_is_where_it_is_said_to_be() -> Checked {
    let script = r#"flags='-fstack-protector-all -mstack-protector-guard-reg=gs -mstack-protector-guard-offset=64'
        each_way 'code | grep -oE "%[fg]s:0x.." | uniq' | uniq
        flags='-fstack-protector-all -mstack-protector-guard=global'; each_way '$CC a.o; ./a.out; fails ./a.out spoil' | uniq"#;
    let source = r#"long __stack_chk_guard = 5; int puts(const char *); void exit(int);
        void __stack_chk_fail(void) { puts("caught"); exit(1); }
        int main(int count, char **arguments) { __stack_chk_guard += count - 1; }"#;
    expect(source, script, "%gs:0x40\ncaught\n")
}

#[test]
fn another_librarys_function_may_take_its_place() -> Checked {
    let script = r#"echo 'int outer(void); int inner(void) { return 2; } int main(void) { return outer() != 2; }' > b.c
        flags='-O2 -fPIC -fsemantic-interposition'; $CC -c b.c
        each_way '$CC -shared a.o -o a.so; $CC b.o ./a.so; ./a.out; echo replaced' | uniq
        $CC -O2 -fPIC -shared a.c -o a.so; fails ./a.out"#;
    expect("int inner(void) { return 1; } int outer(void) { return inner(); }", script, "replaced\n")
}

#[test]
fn variables_and_loops_are_placed_as_asked() -> Checked {
    let source = "int zero = 0; extern int other; void g(void); int f(int n) { while (n--) g(); return other; }";
    let script = r#"flags='-O2 -fno-zero-initialized-in-bss -fno-pic -fno-direct-access-external-data'
        each_way 'nm a.o | grep -o ". zero"; code | grep "GOTPCREL.*other" | sed 1q | wc -l' | sort -u
        $CC -O2 -falign-loops=64 -c a.c; code | grep -c ' 40:.*call'"#;
    expect(source, script, "1\nD zero\n1\n")
}

#[test]
fn each_functions_stack_is_reported() -> Checked {
    let source = "void g(char *);\nvoid fixed(void) { char a[1000]; g(a); }\nvoid growing(int n) { char a[n]; g(a); }";
    let script =
        r#"mkdir out; $CC -O2 -fstack-usage -c a.c -o out/b.o; awk '{ print $1, int($2 / 100), $3 }' out/b.su"#;
    expect(source, script, "a.c:2:fixed 10 static\na.c:3:growing 0 dynamic\n")
}

#[test]
fn a_debugger_finds_what_was_split_off() -> Checked {
    let script = r#"look() {
            $CC -g "$@" -c a.c; $CC a.o
            gdb -batch -ex 'break sum if count == 2' -ex run -ex 'p count' -ex 'p first.words[1]' -ex 'p calls' ./a.out 2>&1 | grep '^\$' | paste -s
        }
        for level in -O0 -O2; do
            look $level -gsplit-dwarf; llvm-dwarfdump-19 --verify --quiet a.out a.dwo; readelf -SW a.o | matches -c dwo
        done | sort -u
        rm a.dwo; $CC -gsplit-dwarf -c a.c; ! test -e a.dwo"#;
    expect(BUSY, script, "$1 = 2\t$2 = 2\t$3 = 4\n0\n")
}

#[test]
fn an_exception_runs_the_cleanups_that_it_passes() -> Checked {
    let outer = r#"int printf(const char *, ...); void inner(int);
        void say(int *number) { printf("%d ", *number); }
        void outer(int thrown) { __attribute__((cleanup(say))) int first = 1; first = 2; inner(thrown); first = 3; }"#;
    let inner = r#"void say(int *), throws(int);
        void inner(int thrown) { __attribute__((cleanup(say))) int second = 4; throws(thrown); second = 5; }"#;
    let catcher = r#"extern "C" { int printf(const char *, ...); void outer(int); void throws(int it) { if (it) throw it; } }
        int main() { outer(0); try { outer(6); } catch (int it) { printf("%d\n", it); } }"#;
    let script = r#"clang++-19 -c catcher.cc
        for flags in -O0 '-O2 -flto' '-O2 -flto=thin -fPIC -fcf-protection -fstack-protector-all' '-O2 -mretpoline -mcmodel=large' \
            '-O2 -ffunction-sections -Wl,--gc-sections -static' -O1\ -fsanitize={address\,undefined,thread,safe-stack}; do
            $CC -fexceptions $flags outer.c inner.c catcher.o -lstdc++; ./a.out
        done | uniq"#;
    Sandbox::with_files(&[("outer.c", outer), ("inner.c", inner), ("catcher.cc", catcher)])
        .expect(script, "5 3 4 2 6\n")
}
