//! Stored files: those of earlier releases keep working, and a function's record stands alone.
//!
//! `tests/fixtures/README.md` describes the files.

use sancc_store::{StoredFunction, StoredModule, wire};
use sancc_tests::{Checked, Sandbox, repository};

/// Runs a script among copies of format 2's files and their sources. `run` links its arguments and runs the result.
fn expect_of_format_2(script: &str, expected: &str) -> Checked {
    let start = format!(
        "fixtures='{}'; cp \"$fixtures\"/*.c \"$fixtures\"/version-2/* .
        run() {{ $CC -verify-each \"$@\"; ./a.out; }}",
        repository().join("tests/fixtures").display()
    );
    Sandbox::default().expect(&format!("{start}\n{script}"), expected)
}

#[test]
fn old_objects_and_dumps_link_and_run() -> Checked {
    let script = "for kind in o ll; do
            run caller.$kind operations.$kind rare.$kind; run caller-full.$kind operations-full.$kind rare.$kind -no-pie
            run -flto caller.$kind checks-fat.$kind
        done
        run caller.o operations.o rare.o -Wl,--lto-O0; run caller.o operations-full.o rare.o -Wl,--lto-O2
        run caller.o checks-fat.o -fno-lto; run -fsanitize=address main.o library.o; run -fsanitize=address main.o library.ll";
    expect_of_format_2(script, &("42\n".repeat(9) + &"stored 42\n".repeat(2)))
}

#[test]
fn old_objects_mix_with_new_ones() -> Checked {
    let script = "for mode in -flto=thin -flto -fno-lto; do
            $CC -O2 -g $mode -c caller.c -o new-caller.o; $CC -O2 -g $mode -c operations.c -o new-operations.o
            run new-caller.o operations.o rare.o; run new-caller.o operations-full.o rare.o; run caller.o new-operations.o rare.o
        done";
    expect_of_format_2(script, &"42\n".repeat(9))
}

#[test]
fn code_is_imported_between_the_formats() -> Checked {
    let script = "$CC -O2 -flto=thin -c caller.c -o new-caller.o; $CC -O2 -flto=thin -c checks.c -o new-checks.o
        for objects in 'caller.o new-checks.o' 'new-caller.o checks-fat.o' '-fno-lto new-caller.o checks-fat.o'; do
            run -flto=thin $objects; objdump -d a.out | awk '/call.*<seven>/ { calls++ } END { print calls + 0 }'
        done";
    expect_of_format_2(script, "42\n0\n42\n0\n42\n1\n")
}

#[test]
fn old_indices_drive_back_ends() -> Checked {
    let script =
        "native() { for name; do $CC -x ir $name.o -fthinlto-index=$name.o.thinlto.bc -c -o $name.native; done; }
        native caller operations rare; run {caller,operations,rare}.native
        native caller-address address; run -fsanitize=address {caller-address,address}.native
        native main library; run -fsanitize=address {main,library}.native";
    expect_of_format_2(script, "42\n42\nstored 42\n")
}

#[test]
fn old_debug_information_is_whole() -> Checked {
    let script = "run caller.o operations.o rare.o; llvm-dwarfdump-19 --verify --quiet a.out
        gdb -batch -ex 'ptype union cell' -ex 'whatis started' -ex 'info line floats' a.out | grep -o -e 'high : 5' -e side -e 'Line [0-9]*'";
    let source = include_str!("../fixtures/operations.c");
    let line = source.lines().position(|line| line.contains("int floats(")).ok_or("the function is gone")? + 1;
    // A function's own line comes from its scope, and a statement's from its instructions.
    let script = format!("{script}; gdb -batch -ex 'info line operations.c:{}' a.out | grep -c 'starts at'", line + 2);
    expect_of_format_2(&script, &format!("42\nhigh : 5\nside\nLine {line}\n1\n"))
}

#[test]
fn old_files_get_the_instrumentation_that_they_await() -> Checked {
    let script = "report() { run \"$@\"; if BUG=1 ./a.out > log 2>&1; then echo silent; fi; grep -o -m1 'WARNING: [A-Za-z]*\\|ERROR: [A-Za-z]*' log; }
        status() { BUG=1 sh -c './a.out; echo $?' 2> log; }
        uses() { objdump -d a.out | awk -v name=$1 '/^[0-9a-f]+ </ { is_run = $2 ~ /^<(run|fetch)/ } is_run && $0 ~ name { found = 1 } END { print found + 0 }'; }
        for kind in o ll; do
            report -fsanitize=address caller-address.$kind address.$kind
            report -fsanitize=address,undefined caller.o address-early.$kind
            report -fsanitize=memory caller.o memory.$kind
            report -fsanitize=memory caller.o memory-early.$kind
            run -fsanitize=thread caller.o thread.$kind; uses __tsan_write4
            run -fsanitize=hwaddress -fsanitize-hwaddress-experimental-aliasing caller.o hwaddress.$kind; uses '__hwasan|int3'
            run -fsanitize=safe-stack caller.o safe-stack.$kind; uses %fs:
            run caller.o local-bounds.$kind; status
            run caller.o bounds-marked.$kind '-passes=function(local-bounds)'; status
        done";
    let reports = "42\nERROR: AddressSanitizer\n".repeat(2) + &"42\nWARNING: MemorySanitizer\n".repeat(2);
    expect_of_format_2(script, &(reports + &"42\n1\n".repeat(3) + &"42\n132\n".repeat(2)).repeat(2))
}

/// Their programs need another kernel or processor, or are for no machine that sancc makes code for.
#[test]
fn old_files_that_cannot_run_here_still_load() -> Checked {
    let script = "for file in hwaddress-early.{o,ll} kernel-address.{o,ll}; do $CC -r $file -o native; nm native | grep -c ' T run'; done
        $CC -S -emit-llvm bpf.ll -o - | grep -c 'triple = \"bpfel\"'";
    expect_of_format_2(script, &"1\n".repeat(5))
}

/// The program checks each result's shadow. Without its comment, an instruction spreads it to no lane, or to all.
#[test]
fn the_shadow_comments_of_old_intrinsics_keep_their_effect() -> Checked {
    let script = "grep -o '/. shadow [a-z]* [0-9]*' shadows.ll | sort -u | wc -l
        $CC -O1 -flto -fsanitize=memory -fsanitize-lto-phase=postlink -c caller.c -o new-caller.o
        for file in shadows.o shadows-full.o shadows.ll; do
            run -fsanitize=memory caller.o $file; run -fsanitize=memory new-caller.o $file
        done
        sed 's|/. shadow [a-z]* [0-9]* ./||' shadows.ll > bare.ll; run -fsanitize=memory caller.o bare.ll | cut -c1";
    expect_of_format_2(script, &format!("14\n{}-\n", "42\n".repeat(6)))
}

const HELPER: &str = "static inline int twice(int number) {\n    int doubled = number * 2;\n    return doubled;\n}\n";

const FUNCTION: &str = r#"
struct node { struct node *next; int weight; };
int puts(const char *), visit(int *, struct node *);
extern int total;
int subject(struct node *list) {
    int counts[4] = {0};
    for (struct node *node = list; node; node = node->next) {
        int weight = twice(node->weight);
        total += visit(counts, node) + weight;
    }
    __asm__ volatile("nop");
    return puts("done");
}
"#;

/// It takes the first numbers of every kind: symbols, literals, files, scopes, variables and types.
const UNRELATED: &str = r#"
#include <stdlib.h>
struct other { double real; char *name; } other = {1, "first"};
long unrelated(struct other *from, long count) { { long more = count + atol(from->name); return more + atol("12"); } }
"#;

fn stored(source: &str, flags: &str) -> Checked<StoredModule> {
    let sandbox = Sandbox::with_files(&[("a.c", source)]);
    sandbox.shell(&format!("$CC -flto=thin {flags} -c a.c")).succeeded()?;
    let object = sandbox.read("a.o")?;
    let start = object.windows(8).position(|bytes| bytes == b"SANCCLTO").ok_or("the object has no module")?;
    Ok(sancc_store::read_unit(&mut &object[start..]).map_err(|error| error.to_string())?.module)
}

fn subject(module: StoredModule) -> Checked<StoredFunction> {
    let is_subject = |function: &StoredFunction| {
        let contents = function.record.contents();
        contents.is_ok_and(|(_, references)| references.symbols[0] == wire::SymbolReference::Named("subject"))
    };
    module.functions.into_iter().find(is_subject).ok_or_else(|| "the function has no record".into())
}

#[test]
fn a_record_does_not_depend_on_the_rest_of_its_module() -> Checked {
    let late_checks = "-O1 -g -fsanitize=address -fsanitize-lto-phase=postlink";
    for flags in ["-O0", "-O0 -g", "-O2", "-O2 -g", "-O2 -gline-tables-only", late_checks] {
        let alone = subject(stored(&[HELPER, FUNCTION].concat(), flags)?)?;
        let among_others = subject(stored(&[UNRELATED, HELPER, "\n\nint between;\n", FUNCTION].concat(), flags)?)?;
        assert_eq!(
            alone.record.contents().map_err(|error| error.to_string())?,
            among_others.record.contents().map_err(|error| error.to_string())?,
            "{flags}"
        );
        assert_eq!(alone.record.hash(), among_others.record.hash(), "{flags}");
        assert_ne!(alone.placement, among_others.placement, "{flags}");
    }
    Ok(())
}

#[test]
fn a_records_hash_follows_each_change_to_its_function() -> Checked {
    let hash =
        |function: &str| Ok::<_, String>(subject(stored(&[HELPER, function].concat(), "-O1 -g")?)?.record.hash());
    let original = hash(FUNCTION)?;
    for (old, new) in [
        ("total +=", "total -="),
        ("total", "sum"),
        ("done", "gone"),
        ("nop", "pause"),
        ("counts", "others"),
        ("int weight =", "\n        int weight ="),
        ("int subject", "__attribute__((cold))\nint subject"),
    ] {
        assert_ne!(hash(&FUNCTION.replace(old, new))?, original, "{new}");
    }
    Ok(())
}
