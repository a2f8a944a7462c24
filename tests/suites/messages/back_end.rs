//! `-Wproved-fault` and `-Wframe-larger-than=`.

use sancc_tests::programs::PROGRAMS;
use sancc_tests::{Checked, Random, Sandbox, is_full_run, sancc, seeds};

const FREED: &str = "void *malloc(unsigned long); void free(void *);
int f(void) {
  int *p = malloc(4);
  free(p);
  return *p;
}";

#[test]
fn a_proved_fault_has_its_places_and_is_an_error_only_by_name() -> Checked {
    let sandbox = Sandbox::with_files(&[("a.c", FREED)]);
    let command = "$CC -c a.c -fno-caret-diagnostics";
    let expected = "a.c:5:10: warning: this read is of memory that has been freed [-Wproved-fault]
a.c:4:3: note: it is freed here
a.c:3:12: note: it is allocated here
";
    for flags in ["-O2 -Werror", "-O1 -g", "-O2 -flto=thin", "-O0 -Wproved-fault", "-O2 -ffile-prefix-map=a=b"] {
        sandbox.expect(&format!("{command} -fsanitize=address {flags} 2>&1"), expected)?;
    }
    for flags in ["-O2", "-O2 -fsanitize=thread", "-O0 -fsanitize=address", "-O2 -fsanitize=address -w"] {
        sandbox.expect(&format!("{command} {flags} 2>&1"), "")?;
    }
    sandbox.expect(&format!("{command} -O2 -fsanitize=thorough -o 1.o 2>&1"), expected)?;
    sandbox.expect(&format!("{command} -O2 -fsanitize=thorough -o 2.o -Wno-proved-fault 2>&1; cmp 1.o 2.o"), "")?;
    sandbox.shell(&format!("{command} -O2 -fsanitize=address -Werror=proved-fault")).refused("5:10: error")?;
    Ok(())
}

/// Whatever is warned of must be reported by a run with one of the inputs.
#[test]
fn a_proved_fault_happens_for_some_input() -> Checked {
    let conditions =
        ["a", "!a", "a > 1", "a < 1", "b", "b == 2", "a == b", "never()", "!never()", "unset", "copy", "mode"];
    let faults = ["sink = table[index];", "free(p);", "sink = *p;", "for (int i = 0; i <= 4; i++) sink = table[i];"];
    let mut warned = 0;
    for seed in seeds(40, 600) {
        let mut random = Random(seed);
        let mut body = format!("\n{}\n", random.pick(&faults));
        for _ in 0..random.below(4) {
            let condition = random.pick(&conditions);
            body = match random.below(5) {
                0 => format!("if ({condition}) return; {body}"),
                1 => format!("if ({condition}) copy = 0; else index = 0; {body}"),
                2 => format!("require({condition}); {body}"),
                3 => format!("while ({condition}) {{ {body} break; }}"),
                _ => format!("if ({condition}) {{ {body} }}"),
            };
        }
        let text = format!(
            "void *malloc(unsigned long); void free(void *), _Exit(int); int atoi(const char *);
            int table[4]; volatile int sink; static int unset;
            static int never(void) {{ return 0; }} static void require(int holds) {{ if (!holds) _Exit(0); }}
            void f(int a, int b) {{ int index = 4, copy = a, mode = sizeof(long) == 4, *p = malloc(4); free(p); {body} }}
            int main(int count, char **words) {{ f(atoi(words[1]), atoi(words[2])); }}"
        );
        let sandbox = Sandbox::with_files(&[("a.c", &text)]);
        if sandbox.shell("$CC -O2 -fsanitize=address -c a.c").succeeded()?.stderr.contains("[-Wproved-fault]") {
            warned += 1;
            let runs = "$CC -fsanitize=address a.o; export ASAN_OPTIONS=symbolize=0
                for a in -1 0 1 2; do for b in 0 1 2; do if ! ./a.out $a $b; then exit 0; fi; done; done; exit 1";
            sandbox.shell(runs).require(|outcome| outcome.status == 0, &format!("no input fails in\n{text}"))?;
        }
    }
    if warned > 0 { Ok(()) } else { Err("nothing was proved".into()) }
}

#[test]
fn real_programs_have_no_proved_fault() -> Checked {
    let sandbox = Sandbox::default();
    for program in PROGRAMS.iter().filter(|program| is_full_run() || program.name == "zlib") {
        for (path, sanitizers) in
            program.sources().iter().flat_map(|path| [(path, "address,undefined"), (path, "thorough")])
        {
            let own =
                format!("-O2 -fsanitize={sanitizers} -Werror=proved-fault -S -emit-llvm -Xclang -disable-llvm-passes");
            let words = own.split(' ').map(String::from).chain(program.flags()).chain([path.display().to_string()]);
            sandbox.run(sancc(), words).succeeded()?;
        }
    }
    Ok(())
}

#[test]
fn a_large_frame_draws_a_warning() -> Checked {
    let text = "void use(char *);
void small(void) { char a[100]; use(a); }
void large(void) { char a[2000]; use(a); }
#pragma GCC diagnostic ignored \"-Wframe-larger-than\"
void excused(void) { char a[2000]; use(a); }";
    let sandbox = Sandbox::with_files(&[("a.c", text)]);
    let lines = |flags: &str| format!("$CC -c a.c {flags} 2>&1 | cut -d' ' -f1-6");
    for flags in ["-Wframe-larger-than=1000", "-O2 -Wframe-larger-than=9 -Wframe-larger-than=1000"] {
        sandbox.expect(&lines(flags), "a.c:3: warning: the frame of 'large'\n")?;
    }
    for flags in ["", "-Wframe-larger-than=3000", "-Wframe-larger-than=1000 -Wno-frame-larger-than"] {
        sandbox.expect(&lines(flags), "")?;
    }
    sandbox.shell("$CC -c a.c -Werror -Wframe-larger-than=1000").refused("[-Werror,-Wframe-larger-than]")?;
    sandbox.shell("$CC -c a.c -Wframe-larger-than=much").refused("not a valid number").map(drop)
}
