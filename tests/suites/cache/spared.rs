//! Which functions an edit makes the compiler work on again.

use sancc_tests::{Checked, Sandbox};

const SOURCE: &str = r#"#define STEP 1
void use(const void *);
struct point { int x, y; };
static const int limits[] = {10, 20};
static int small(int x) { return x + STEP; }
__attribute__((noinline)) int large(int x) { if (x > 5) use("large"); return x * 3; }
int calls_small(int x) { return small(x) * small(x + 2); }
int calls_large(int x) { return large(x) + 7; }
int far_caller(int x) { use(0); return calls_large(x); }
int limit(void) { return limits[1]; }
int field(struct point *p) { return p->y; }
void frame(int x) { char buffer[8]; if (x) use("frame"); use(buffer); }"#;

/// Builds, runs the shell command, and builds again. Each build must give what one without the cache does.
fn expect(flags: &str, edit: &str, work: &str) -> Checked {
    let script = format!(
        "build() {{ $CC {flags} -c a.c -v -o plain.o 2> log; $CC {flags} -c a.c -v -fcache-dir=cache 2> log; cmp a.o plain.o; }}
        touch ignored; build; {edit}; build; sed -n 's/^function cache: a.c: //; T; s/ of [0-9]*//p' log"
    );
    Sandbox::with_files(&[("a.c", SOURCE)]).expect(&script, work)
}

const NOTHING: &str = "simplified 0\noptimized 0\nencoded 0\n";
const FUZZING: &str = "-O2 -g -fsanitize=address,fuzzer-no-link";

#[test]
fn a_first_build_does_everything() -> Checked {
    let all = "calls_large calls_small far_caller field frame large limit";
    expect("-O2", "rm -r cache", &format!("simplified 8: {all} small\noptimized 7: {all}\nencoded 7: {all}\n"))
}

#[test]
fn lines_may_move() -> Checked {
    let edit = "{ yes '' | head -1000 || true; cat a.c; } > b.c; sed 's/^int calls_small/\\n\\n&/' b.c > a.c";
    [FUZZING, "-O2 -g -fsanitize=undefined"].iter().try_for_each(|flags| expect(flags, edit, NOTHING))?;
    expect("-O0 -g", edit, "encoded 0\n")
}

#[test]
fn functions_may_move() -> Checked {
    expect(FUZZING, "sed -i '/^static int small/{h;d}; /^__attribute__/G' a.c", NOTHING)
}

#[test]
fn a_new_function_with_new_strings_types_and_counters_affects_no_other() -> Checked {
    let edit = r#"sed -i '2a struct s { long l; }; void new(struct s *s) { if (s->l) use("new"); }' a.c"#;
    // The two others hand the runtime the count of globals.
    expect(FUZZING, edit, "simplified 1: new\noptimized 1: new\nencoded 3: asan.module_ctor asan.module_dtor new\n")
}

#[test]
fn a_caller_only_weighs_again_what_it_does_not_inline() -> Checked {
    let edit = "sed -i 's/x > 5/x > 5 \\&\\& x != 77/' a.c";
    expect(FUZZING, edit, "simplified 2: calls_large large\noptimized 1: large\nencoded 1: large\n")
}

#[test]
fn an_inlined_function_reaches_its_callers() -> Checked {
    let work = "simplified 2: calls_small small\noptimized 1: calls_small\nencoded 1: calls_small\n";
    expect("-O2 -g", "sed -i 's/STEP 1/STEP 2/' a.c", work)
}

#[test]
fn a_constant_and_a_type_reach_their_users() -> Checked {
    expect("-O2 -g", "sed -i 's/20}/21}/' a.c", "simplified 1: limit\noptimized 1: limit\nencoded 1: limit\n")?;
    expect("-O2 -g", "sed -i 's/int x, y/int y, x/' a.c", "simplified 1: field\noptimized 1: field\nencoded 1: field\n")
}

#[test]
fn the_back_end_does_not_see_what_a_string_says() -> Checked {
    expect("-O2", r#"sed -i 's/"frame"/"another"/' a.c"#, "simplified 1: frame\noptimized 1: frame\nencoded 0\n")
}

#[test]
fn an_ignore_list_reaches_what_it_names() -> Checked {
    let work = "simplified 1: field\noptimized 1: field\nencoded 1: field\n";
    expect("-O2 -fsanitize=address -fsanitize-ignorelist=ignored", "echo fun:field > ignored", work)
}

#[test]
fn an_edit_can_be_undone() -> Checked {
    expect("-O2", "cp a.c old.c; sed -i 's/STEP 1/STEP 2/' a.c; build; cp old.c a.c", NOTHING)
}

#[test]
fn no_recorded_command_names_the_cache() -> Checked {
    expect("-O2 -g -frecord-command-line -grecord-gcc-switches", "true", NOTHING)
}

#[test]
fn a_links_back_ends_use_it() -> Checked {
    let script = "build() { $CC -O2 -fPIC -shared -flto=thin a.c -v -fcache-dir=cache 2> log; }
        build; sed -i 's/20}/21}/' a.c; build; sed -n 's/^function cache: a.c: encoded //p' log";
    Sandbox::with_files(&[("a.c", SOURCE)]).expect(script, "1 of 7: limit\n")
}

#[test]
fn messages_come_again_at_their_new_lines() -> Checked {
    let source = r#"void use(void *), noisy(void) __attribute__((warning("noise")));
        static int one(void) { return 1; }
        int remarked(void) { return one(); }
        void looped(int n) { _Pragma("clang loop vectorize(enable)") for (int i = 0; i < n; i++) use(0); }
        void framed(void) { char buffer[999]; use(buffer); }
        void warned(void) { noisy(); }
        void assembled(void) { __asm__(".warning \"from assembly\""); }"#;
    let script = "build() { $CC -O2 -g -c a.c -Rpass=inline -Wframe-larger-than=500 -fstack-usage $1 2>&1; cat a.su; }
        build -fcache-dir=cache > first; sed -i '1i\\\\' a.c; build -fcache-dir=cache > second; build | cmp - second
        grep -E 'warning:|remark:' second | cut -d: -f2 | sort | xargs";
    Sandbox::with_files(&[("a.c", source)]).expect(script, "4 5 6 7 8\n")
}

#[test]
fn whoever_watches_the_passes_sees_them_all_run() -> Checked {
    let script = "for flag in -verify-each -fdebug-pass-manager -print-changed -print-after=gvn -opt-bisect-limit=9; do
        $CC -O2 -c a.c $flag -fcache-dir=cache 2> log; done; ls";
    Sandbox::with_files(&[("a.c", SOURCE)]).expect(script, "a.c\na.o\nlog\n")
}

#[test]
fn other_outputs_and_targets_are_the_same() -> Checked {
    let script = "for flags in -S '-S -emit-llvm' '-c --target=bpfel' '-c --target=x86_64-apple-macos13'; do
        for round in 1 2; do sed -i '1i\\\\' a.c; $CC -O2 -g $flags a.c -o plain
        $CC -O2 -g $flags a.c -o cached -fcache-dir=cache -v 2> log; cmp plain cached; done; grep -c ' 0 of ' log; done";
    Sandbox::with_files(&[("a.c", SOURCE)]).expect(script, "2\n2\n2\n3\n")
}

#[test]
fn an_inlined_line_may_have_the_number_of_its_callers_first() -> Checked {
    let header = "static inline void set(int *p, int v) { *p = v; }";
    let script = "build() { $CC -O2 -g -include a.h -flto=thin -Wl,--lto-O0 -fPIC -shared a.c -v $1 2> log; }
        for round in 1 2; do build '-o plain'; build -fcache-dir=cache; cmp a.out plain; sed -i '1i\\\\' a.c; done
        grep -c ' 0 of ' log";
    let source = "int use(int); int f(int *p, int v) { set(p, v);\n return use(v) + 1; }";
    Sandbox::with_files(&[("a.h", header), ("a.c", source)]).expect(script, "2\n")
}

#[test]
fn a_second_call_from_elsewhere_keeps_a_function_from_being_inlined() -> Checked {
    let body = "use(x); ".repeat(20);
    let source = format!("void use(int); static void big(int x) {{ {body} }} int first(int x) {{ big(x); return 1; }}");
    let script = "build() { $CC -O2 -c a.c -fcache-dir=cache; objdump --disassemble=first a.o | matches -c '<big>$'; }
        build; echo 'void second(int x) { big(x); }' >> a.c; build";
    Sandbox::with_files(&[("a.c", &source)]).expect(script, "0\n1\n")
}

#[test]
fn the_names_and_numbers_in_assembly_text_follow_the_module() -> Checked {
    let source = r#"void named(void) { static int own; __asm__("incl %0" : "+m"(own)); __asm__("" :: "i"("text")); }
        void spelled(void) { __asm__("leaq %c0(%%rip), %%rax" :: "i"("word") : "rax"); }
        void numbered(void) { __asm__ volatile("label%=:" ::); }
        void jumping(void) { __asm__ goto("jmp %l0" :::: out); out:; }"#;
    let script = r#"for round in 1 2; do $CC -O2 -c a.c -o plain.o; $CC -O2 -c a.c -fcache-dir=cache; cmp a.o plain.o
        sed -i '1i const char *first(void) { return "a"; }' a.c; echo 'const char *last(void) { return "b"; }' >> a.c; done"#;
    Sandbox::with_files(&[("a.c", source)]).expect(script, "")
}

#[test]
fn a_table_too_large_to_follow_is_still_read() -> Checked {
    let table = "&zero, ".repeat(30_000);
    let source = format!(
        "static const int zero, one = 1, *const table[] = {{&one, {table}}}; int f(void) {{ return *table[0]; }}"
    );
    let script =
        "for round in 1 2; do $CC -O2 -c a.c -o plain.o; $CC -O2 -c a.c -fcache-dir=cache -v 2> log; cmp a.o plain.o
        sed -i 's/one = 1/one = 2/' a.c; done; grep -c 'simplified 1 of 1' log";
    Sandbox::with_files(&[("a.c", &source)]).expect(script, "1\n")
}

#[test]
fn a_new_region_to_count_affects_no_other_function() -> Checked {
    let (flags, edit) =
        ("-O2 -fprofile-instr-generate -fcoverage-mapping", "sed -i 's/return p->y/if (!p) return 0; &/' a.c");
    expect(flags, edit, "simplified 1: field\noptimized 1: field\nencoded 1: field\n")
}
