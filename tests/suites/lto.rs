//! Link-time optimization: importing, the linker's rules, the cache and distributed builds.

use sancc_tests::{Checked, Sandbox, repository};

const LINKERS: [&str; 4] = ["bfd", "gold", "lld-19", "mold"];

/// Sources that can all print.
fn with_stdio(files: &[(&str, &str)]) -> Sandbox {
    let texts = Vec::from_iter(files.iter().map(|file| format!("#include <stdio.h>\n{}", file.1)));
    Sandbox::with_files(&Vec::from_iter(files.iter().zip(&texts).map(|(file, text)| (file.0, text.as_str()))))
}

fn counter() -> Sandbox {
    with_stdio(&[
        (
            "next.c",
            "static int count = 40; int next(void) { return ++count; } void unused(void) { void absent(void); absent(); }",
        ),
        ("show.c", "__attribute__((noinline)) void show(int n) { printf(\"%d\\n\", n); }"),
        (
            "main.c",
            "static int count; int next(void); void show(int); int main(void) { count = next(); show(next() + count - 41); }",
        ),
    ])
}

/// Runs the script with `$LTO` as the compiler, for each mode and linker.
fn expect_everywhere(sandbox: &Sandbox, script: &str, expected: &str) -> Checked {
    let mut ways =
        ["-flto=thin", "-flto"].into_iter().flat_map(|mode| LINKERS.map(|linker| format!("{mode} -fuse-ld={linker}")));
    ways.try_for_each(|way| {
        sandbox.expect(&format!("rm -f *.a *.o; LTO=\"$CC -O2 -g -verify-each {way}\"; {script}"), expected)
    })
}

#[test]
fn a_call_is_inlined_across_modules_and_dead_code_goes() -> Checked {
    let script =
        "$LTO -c *.c; $LTO *.o; ./a.out; objdump -d a.out | grep -c -e 'call.*<next>' -e '<unused>' -e '<show>:'";
    expect_everywhere(&counter(), script, "42\n1\n")
}

#[test]
fn modes_and_native_objects_mix() -> Checked {
    let script = "$CC -O2 -flto -c next.c; $CC -O0 -flto=thin -c main.c; $CC -flto -ffat-lto-objects -c show.c; $CC *.o; ./a.out
        $CC -r main.o show.o -o joined.obj; $CC joined.obj next.o; ./a.out; ld -r main.o next.o -o stubs.obj; $CC stubs.obj show.o; ./a.out";
    counter().expect(script, "42\n42\n42\n")
}

#[test]
fn fat_objects_serve_any_link_and_join_an_lto_one() -> Checked {
    let script =
        "count() { ./a.out; objdump -d a.out | matches -c 'call.*<next>'; readelf -S a.out | matches -c sancc; }
        sed -i 's/void unused.*//' next.c; $LTO -ffat-lto-objects -c *.c; strip -g show.o
        ar rcs liball.a next.o show.o; ar rcsT libthin.a next.o show.o
        gcc *.o; count; $LTO -fno-lto main.o liball.a; count
        for library in 'next.o show.o' '-L. -lall' libthin.a '-Wl,--whole-archive liball.a -Wl,--no-whole-archive'; do
            $LTO main.o $library; count
        done";
    expect_everywhere(&counter(), script, &("42\n2\n0\n".repeat(2) + &"42\n0\n0\n".repeat(4)))
}

#[test]
fn a_fat_object_that_another_tool_changed_counts_as_native() -> Checked {
    let script = "sed -i 's/void unused.*//' next.c; $CC -O2 -flto -ffat-lto-objects -c next.c main.c; $CC -c show.c
        ld -r next.o show.o -o joined.obj; $CC -flto main.o joined.obj; ./a.out
        objcopy --redefine-sym next=renamed next.o; llvm-objcopy-19 --redefine-sym next=renamed main.o; $CC -flto *.o; ./a.out; nm a.out | grep -c renamed";
    counter().expect(script, "42\n42\n1\n")
}

#[test]
fn symbols_that_assembly_names_or_defines_survive() -> Checked {
    let get = r#"static __attribute__((used)) int own = VALUE; int NAME(void) { int n; __asm__("movl own(%%rip), %0" : "=r"(n)); return n; }"#;
    let sandbox = with_stdio(&[
        ("first.c", &get.replace("VALUE", "1").replace("NAME", "first")),
        ("second.c", &get.replace("VALUE", "2").replace("NAME", "second")),
        ("named.c", "int named = 3;"),
        (
            "inside.c",
            r#"void holder(void) { __asm__ volatile(".pushsection .data; .globl inside; inside: .long 4; .popsection"); }"#,
        ),
        ("top.c", r#"__asm__(".text; .globl top; top: jmp reached");"#),
        (
            "main.c",
            r#"int first(void), second(void), top(void); extern int inside; int reached(void) { return 5; }
            int main(void) { int n; __asm__("movl named(%%rip), %0" : "=r"(n)); printf("%d %d %d %d %d\n", first(), second(), n, inside, top()); }"#,
        ),
    ]);
    let script = "$LTO -c *.c; $LTO *.o; ./a.out; ar rcs liball.a first.o second.o named.o inside.o top.o; $LTO main.o liball.a; ./a.out";
    expect_everywhere(&sandbox, script, &"1 2 3 4 5\n".repeat(2))
}

#[test]
fn callbacks_that_only_late_instrumentation_calls_are_linked() -> Checked {
    let sandbox = with_stdio(&[
        ("callback.c", "void __sanitizer_cov_trace_pc(void) { puts(\"edge\"); }"),
        ("main.c", "int main(void) {}"),
    ]);
    let script =
        "$LTO -fsanitize-coverage=func,trace-pc -fsanitize-lto-phase=postlink -c *.c; ar rcs libcallback.a callback.o
        $LTO *.o; ./a.out; $LTO main.o libcallback.a; ./a.out";
    expect_everywhere(&sandbox, script, "edge\nedge\n")
}

#[test]
fn each_function_keeps_its_own_options() -> Checked {
    let sandbox = with_stdio(&[
        ("wraps.c", "int grows(int n) { return n + 1 > n; }"),
        ("plain.c", "int unoptimized(int n) { int copy = n; return copy; }"),
        ("counts.c", "int ones(unsigned n) { return __builtin_popcount(n); }"),
        ("checked.c", "int doubled(int n) { return n * 2; }"),
        ("main.c", "int grows(int), unoptimized(int), ones(unsigned), doubled(int);
            int main(int argc, char **argv) { int most = 2147483646 + argc; printf(\"%d %d %d\\n\", grows(most), unoptimized(argc), ones(most)); doubled(most); }"),
    ]);
    let script = "$LTO -fwrapv -c wraps.c; $LTO -O0 -c plain.c; $LTO -mpopcnt -c counts.c; $LTO -fsanitize=undefined -c checked.c; $LTO -g0 -c main.c
        $LTO -g0 -fsanitize=undefined *.o; ./a.out 2> log; grep -c 'checked.c:2.*overflow' log
        objdump -d --disassemble=main a.out | grep -c -e popcnt -e 'call.*<unoptimized>' -e 'call.*<ones>'
        gdb -batch -ex 'info scope unoptimized' a.out | grep -c copy";
    expect_everywhere(&sandbox, script, "0 1 31\n1\n2\n1\n")
}

#[test]
fn archives_give_only_the_members_that_are_needed() -> Checked {
    let sandbox = counter();
    sandbox.write(
        "extra.c",
        "int puts(const char *); __attribute__((constructor)) static void start(void) { puts(\"extra\"); }",
    );
    let script = "$LTO -c next.c extra.c; $CC -c show.c; ar rcs liball.a next.o show.o extra.o; ar rcsT libthin.a next.o show.o extra.o
        $LTO main.c -L. -lall; ./a.out; $LTO main.c -Wl,--start-group libthin.a -Wl,--end-group; ./a.out
        $LTO main.c -Wl,--whole-archive liball.a -Wl,--no-whole-archive; ./a.out";
    expect_everywhere(&sandbox, script, "42\n42\nextra\n42\n")
}

#[test]
fn a_lazy_object_that_was_inlined_away_still_starts() -> Checked {
    let sandbox = with_stdio(&[
        (
            "zero.c",
            "int zero(void) { return 0; } __attribute__((constructor)) static void start(void) { puts(\"started\"); }",
        ),
        ("main.c", "int zero(void); int main(void) { return zero(); }"),
    ]);
    let script = "$CC -O2 -flto=thin -c *.c; $CC -fuse-ld=lld-19 -Wl,--start-lib zero.o -Wl,--end-lib main.o; ./a.out";
    sandbox.expect(script, "started\n")
}

#[test]
fn the_linker_chooses_among_weak_common_and_aliased_symbols() -> Checked {
    let sandbox = with_stdio(&[
        ("a.c", "#define WEAK __attribute__((weak))
            WEAK int by_strong(void) { return 0; } WEAK int by_native(void) { return 0; } WEAK int by_first(void) { return 3; }
            int shared[1], other_name(void), calls_back(void); WEAK int absent(void); int called_back(void) { return 5; }
            int main(void) { shared[0] = 4; printf(\"%d %d %d %d %d %d\\n\", by_strong(), by_native(), by_first(), other_name(), calls_back(), !absent); }"),
        ("b.c", "int by_strong(void) { return 1; } __attribute__((weak)) int by_first(void) { return 0; }
            int shared[8]; static int get(void) { return shared[0] + shared[7]; } int other_name(void) __attribute__((alias(\"get\")));"),
        ("native.c", "int by_native(void) { return 2; } int called_back(void); int calls_back(void) { return called_back(); }"),
    ]);
    expect_everywhere(&sandbox, "$CC -c native.c; $LTO -fcommon a.c b.c native.o; ./a.out", "1 2 3 4 5 1\n")
}

#[test]
fn a_name_keeps_the_meaning_that_it_has_without_lto() -> Checked {
    let sandbox = with_stdio(&[
        ("a.c", "#define WEAK __attribute__((weak))
            int started; WEAK __attribute__((constructor)) void start(void) { started += 1; }
            WEAK int get(void) { return 1; } int own_get(void) __attribute__((alias(\"get\")));
            WEAK int count = 3; extern int own_count __attribute__((alias(\"count\")));
            int main(void) { int filled(void); printf(\"%d %d %d %d %d %d\\n\", own_get(), get(), own_count, count, started, filled()); }"),
        ("b.c", "extern int started; void start(void) { started += 5; } int get(void) { return 2; } int count = 4;
            extern void *volatile kept;  struct { char bytes[1000]; } from = {{6}}, to;
            int filled(void) { to = from; return kept ? *(volatile char *)to.bytes : 0; }"),
        ("c.c", "static void *idle(void *to) __asm__(\"memcpy\"); static void *idle(void *to) { return to; } void *volatile kept = idle;"),
    ]);
    let script = "$LTO a.c b.c c.c; ./a.out; $LTO c.c b.c a.c; ./a.out";
    expect_everywhere(&sandbox, script, "1 2 3 4 5 6\n1 2 3 4 5 6\n")
}

#[test]
fn options_that_name_symbols_hold() -> Checked {
    let sandbox = counter();
    sandbox.write(
        "wrap.c",
        "int __real_next(void); int __wrap_next(void) { return __real_next() + 1; } int kept(void) { return 0; }",
    );
    expect_everywhere(&sandbox, "$LTO *.c -Wl,--wrap=next -u kept; ./a.out; nm a.out | grep -ci ' T kept'", "44\n1\n")
}

#[test]
fn options_hold_however_they_reach_the_linker() -> Checked {
    let sandbox = with_stdio(&[
        ("get.c", "int get(void) { return 1; } int kept(void) { return 0; } int other(void) { return 3; }"),
        ("main.c", "int get(void); int __wrap_get(void) { return 2; } int main(void) { printf(\"%d\", get()); }"),
    ]);
    let script = r#"$LTO -c *.c; $CC -c -xc - -o first.o <<< 'int get(void) { return 4; }'; ar rc libget.a get.o; echo @inner > outer
        for options in '--wrap get' -wrap=get --defsym=get=other '--defsym get=other' '-z muldefs first.o' \
            '-u kept' --undefined=kept --export-dynamic-symbol=kept '-e _start -L . -l get'; do
            echo "$options" > inner; $LTO main.o -Wl,@outer $([[ $options == -e* ]] || echo get.o); ./a.out; nm a.out | matches -c ' kept'
        done | paste -s -d ' '"#;
    expect_everywhere(&sandbox, script, "20 20 30 30 40 11 11 11 10\n")
}

#[test]
fn what_only_bfd_takes_holds_too() -> Checked {
    let sandbox = with_stdio(&[
        ("get.c", "int get(void) { return 1; } int other(void) { return 3; }"),
        ("main.c", "int get(void); int __wrap_get(void) { return 2; } int main(void) { printf(\"%d\", get()); }"),
        ("moved.ld", "get += other - get;"),
    ]);
    let script = "for options in -Wl,--wra=get -Wl,--defs,get=other moved.ld -Wl,--unique; do
            $CC -O2 -flto=thin -fuse-ld=bfd *.c $options; ./a.out
        done";
    sandbox.expect(script, "2331")
}

#[test]
fn a_script_may_discard_what_it_does_not_name() -> Checked {
    let start = r#"int value(void), redirected(void); int real(void) { return 2; }
        void begin(void) { __asm__ volatile("syscall" :: "a"(60), "D"(value() + redirected())); }"#;
    let layout =
        "ENTRY(begin) SECTIONS { . = 0x400000; .text : { *(.text .text.*) } .data : { *(.rodata* .data* .bss* .got*) }
        .shstrtab 0 : { *(.shstrtab) } .symtab 0 : { *(.symtab) } .strtab 0 : { *(.strtab) } /DISCARD/ : { *(*) } }
        redirected = real;";
    let sandbox = Sandbox::with_files(&[
        ("start.c", start),
        (
            "value.c",
            "int native(void); __attribute__((weak)) int value(void) { return native(); } int called(void) { return 40; }",
        ),
        ("native.c", "int called(void); int native(void) { return called(); }"),
        ("redirected.c", "int redirected(void) { return 9; }"),
        ("layout", layout),
        ("outer", "INCLUDE layout"),
    ]);
    // mold reads no `SECTIONS`.
    let script = "$CC -c native.c; for linker in bfd gold lld; do for mode in -flto -flto=thin; do for script in layout outer; do
            $CC -O2 $mode -fuse-ld=$linker -fno-pie -nostdlib -static -T $script -Wl,--build-id=none start.c value.c redirected.c native.o
            ./a.out || echo $?
        done; done; done | uniq -c";
    sandbox.expect(script, "     12 42\n")
}

#[test]
fn a_weak_thread_local_keeps_its_definition() -> Checked {
    let sandbox = with_stdio(&[
        ("weak.c", "__attribute__((weak)) __thread int count = 42;"),
        ("main.c", "extern __thread int count; int main(void) { printf(\"%d\\n\", count); }"),
    ]);
    expect_everywhere(&sandbox, "$LTO *.c; ./a.out", "42\n")
}

#[test]
fn a_damaged_fat_object_is_an_error() -> Checked {
    let sandbox = counter();
    let place = "$CC -O2 -flto -ffat-lto-objects -c *.c; objdump -h show.o | awk '/sancc.fat/ { print $6, $3 }'";
    let place = sandbox.shell(place).succeeded()?.stdout;
    let numbers: Vec<usize> = place.split_whitespace().flat_map(|word| usize::from_str_radix(word, 16)).collect();
    let (start, end, object) = (numbers[0], numbers[0] + numbers[1], sandbox.read("show.o")?);
    // The code comes right after the file's header.
    let single_bytes =
        (start..end).step_by(149).chain([64, start + 16, end - 64, end - 32, end - 16, end - 1]).map(|at| at..at + 1);
    for range in single_bytes.chain(std::iter::once(start..end)) {
        let mut damaged = object.clone();
        damaged[range].iter_mut().for_each(|byte| *byte ^= 0x55);
        sandbox.write("bad.o", damaged);
        sandbox.shell("$CC -flto main.o next.o bad.o").refused("cannot read 'bad.o': it is a damaged LTO object")?;
    }
    sandbox.shell("ar rc libbad.a bad.o; $CC -flto main.o next.o libbad.a").refused("'libbad.a(bad.o)'").map(drop)
}

#[test]
fn a_shared_library_exports_by_its_script_and_can_be_interposed() -> Checked {
    let sandbox = with_stdio(&[
        ("hook.c", "int hook(void) { return 1; } int secret(void) { return 10; }"),
        ("api.c", "int hook(void), secret(void); int api(void) { return hook() + secret(); }"),
        ("main.c", "int api(void); int hook(void) { return 2; } int main(void) { printf(\"%d\\n\", api()); }"),
    ]);
    sandbox.write("exports", "{ global: api; hook; local: *; };");
    let script = "$LTO -fPIC -shared hook.c api.c -Wl,--version-script=exports -o lib.so; nm -D lib.so | grep -c ' T '; $LTO main.c ./lib.so; ./a.out";
    expect_everywhere(&sandbox, script, "2\n12\n")
}

#[test]
fn another_compilers_link_fails_clearly() -> Checked {
    for flags in ["", "-shared", "-Wl,--gc-sections", "-fuse-ld=gold"] {
        counter()
            .shell(&format!("$CC -flto=thin -c *.c; gcc {flags} *.o"))
            .refused("link this LTO object with sancc")?;
    }
    Ok(())
}

#[test]
fn unreadable_objects_are_named() -> Checked {
    let sandbox = counter();
    sandbox.shell("$CC -flto=thin -c main.c; clang-19 -flto=thin -c next.c").succeeded()?;
    let object = sandbox.read("main.o")?;
    let start = object.windows(8).position(|bytes| bytes == b"SANCCLTO").ok_or("the object has no module")?;
    let with_byte = |offset: usize| [&object[..start + offset], &[0xee], &object[start + offset + 1..]].concat();
    for (contents, cause) in [
        (object[..start + 50].to_vec(), "truncated"),
        (with_byte(8), "newer sancc"),
        ([&object[..start + 8], &[1], &object[start + 9..]].concat(), "no release of sancc wrote"),
        (with_byte(60), "checksum"),
        (sandbox.read("next.o")?, "LLVM bitcode"),
    ] {
        sandbox.write("bad.o", contents);
        sandbox.shell("$CC bad.o").refused("cannot read 'bad.o'")?.refused(cause)?;
    }
    Ok(())
}

#[test]
fn a_fault_in_the_link_saves_a_reproducer() -> Checked {
    let script = "mkdir tmp lib; export TMPDIR=$PWD/tmp; $CC -O2 -flto=thin -c *.c; ar rcs lib/libshow.a show.o
        echo 'fun:absent' > list; echo '{ local: *; };' > 'my exports'; echo old > a.out
        $CC -fsanitize-ignorelist=list main.o next.o -Llib -lshow '-Wl,--version-script=my exports' -passes=trigger-crash 2> log || echo $?
        grep -c 'internal error while linking' log; test ! -e a.out; rm *.o list 'my exports'
        cd $(sed -n 's/.*sancc @arguments. in //p' log); $CC @arguments 2> log || echo $?
        sed -i s/-passes=trigger-crash// arguments; $CC @arguments; ./a.out";
    counter().expect(script, "70\n1\n70\n42\n")
}

#[test]
fn the_cache_spares_unchanged_back_ends() -> Checked {
    let script = "link() { $CC -O2 -flto=thin -v -Wl,--thinlto-cache-dir=cache $1 *.c 2>&1 | matches -c 'LTO back end'; ./a.out; }
        link; link; sed -i 's/%d/=%d/' show.c; link; truncate -s 100 cache/*; link
        link -Wl,--thinlto-cache-policy=cache_size=50%:cache_size_files=2; ls cache | wc -l";
    counter().expect(script, "3\n42\n0\n42\n1\n=42\n3\n=42\n0\n=42\n2\n")
}

#[test]
fn concurrent_links_share_a_cache() -> Checked {
    let script = "$CC -O2 -flto=thin -c *.c; for n in 1 2 3 4 5 6; do $CC *.o -Wl,--thinlto-cache-dir=cache -o app$n & done; wait
        for n in 1 2 3 4 5 6; do cmp app1 app$n; done; ./app1; ls cache | wc -l";
    counter().expect(script, "42\n3\n")
}

#[test]
fn distributed_back_ends_need_only_their_listed_inputs() -> Checked {
    // A cache entry is a back end's object and a checksum.
    let script = "$CC -O2 -flto=thin $flags -c *.c; $CC $flags *.o -Wl,--thinlto-cache-dir=cache -o whole
        $CC $flags *.o -Wl,--thinlto-index-only=list,--thinlto-emit-imports-files; cat main.o.imports
        for object in $(cat list); do
            mkdir $object.d; cp $object $object.thinlto.bc $(cat $object.imports) $object.d
            (cd $object.d; $CC -x ir $object -fthinlto-index=$object.thinlto.bc -c -o native.o)
        done
        cmp <(for entry in cache/*; do head -c -16 $entry | sha1sum; done | sort) <(for object in *.d/native.o; do sha1sum < $object; done | sort)
        $CC $flags *.d/native.o -o apart; cmp whole apart; ./apart";
    ["", "-g -fsanitize=address", "-g -fsanitize=address -fsanitize-lto-phase=postlink"]
        .into_iter()
        .try_for_each(|flags| counter().expect(&format!("flags='{flags}'; {script}"), "next.o\n42\n"))
}

#[test]
fn the_ninja_file_in_the_docs_runs_a_distributed_build() -> Checked {
    let manual = std::fs::read_to_string(repository().join("docs/lto.md")).map_err(|error| error.to_string())?;
    let (_, rest) = manual.split_once("```ninja\n").ok_or("the page has no ninja file")?;
    let sandbox = with_stdio(&[
        ("main.c", "int total(int); int main(void) { printf(\"%d\\n\", total(2)); }"),
        ("total.c", "int total(int n) { return n + 40; }"),
    ]);
    sandbox.write("build.ninja", rest.split("```").next().unwrap_or(rest));
    // The last edit takes the file out of LTO, which the build need not know.
    let script = r#"mkdir bin; ln -s $CC bin/sancc; PATH=$PWD/bin:$PATH
        ninja > log; ./app; ninja; sed -i s/40/50/ total.c; ninja > log; ./app; echo '__asm__("nop");' >> total.c; ninja > log; ./app"#;
    sandbox.expect(script, "42\nninja: no work to do.\n52\n52\n")
}

/// `fill` is not inlined, and reaches the local only through a third module.
fn overflow_across_modules() -> Sandbox {
    with_stdio(&[
        ("set.c", "__attribute__((noinline)) void set(char *cell) { *cell = 1; }"),
        (
            "fill.c",
            "void set(char *); __attribute__((noinline)) void fill(char *cells) { set(cells); set(cells + 7); }",
        ),
        ("main.c", "void fill(char *); __attribute__((noinline)) int run(void) { char cells[SIZE]; fill(cells); return cells[0] - 1; }
            int main(void) { return run(); }"),
    ])
}

#[test]
fn stack_safety_drops_redzones_across_modules_only_where_proved() -> Checked {
    let script = "for size in 8 7; do for phase in prelink postlink; do
            $LTO -fsanitize=address -fsanitize-lto-phase=$phase -DSIZE=$size *.c
            echo $(objdump -d --disassemble=run a.out | matches -c stack_malloc) $({ ./a.out 2>&1 || true; } | matches -c 'ERROR.*stack-buffer-overflow')
        done; done";
    for mode in ["-flto=thin", "-flto"] {
        let script = format!("LTO=\"$CC -O2 -verify-each {mode}\"; {script}");
        overflow_across_modules().expect(&script, "1 0\n0 0\n1 1\n1 1\n")?;
    }
    Ok(())
}

#[test]
fn no_link_skips_awaited_instrumentation() -> Checked {
    let script = "flags='-O2 -DSIZE=7 -fsanitize=address -fsanitize-lto-phase=postlink'; $CC $flags -flto=thin -c *.c
        report() { (./a.out 2>&1 || true) | grep -c 'ERROR.*stack-buffer-overflow'; }
        for how in -Wl,--lto-O0 -passes=dce -fsanitize-lto-phase=prelink; do $CC -fsanitize=address $how *.o; report; done
        $CC -r *.o -o joined.obj; $CC -fsanitize=address joined.obj; report
        $CC $flags -flto=thin -S -emit-llvm *.c; grep -l awaits-instrumentation *.ll | wc -l; $CC -c *.ll; $CC -fsanitize=address *.o; report
        $CC $flags -flto -ffat-lto-objects -c *.c; $CC -fsanitize=address *.o; report
        $CC $flags -flto -c main.c set.c; $CC -O2 -flto -c fill.c; $CC -fsanitize=address *.o; report";
    let sandbox = overflow_across_modules();
    sandbox.expect(script, "1\n1\n1\n1\n3\n1\n1\n1\n")?;
    sandbox.shell("$CC *.o").refused("__asan_init").map(drop)
}

#[test]
fn rule_3_instrumentation_runs_once_in_either_phase() -> Checked {
    let script = "for mode in thin full; do for phase in prelink postlink; do
            flags=\"-O2 -flto=$mode -fsanitize=thread -fsanitize-coverage=func,trace-pc -fsanitize-lto-phase=$phase\"
            $CC $flags -DSIZE=8 -c *.c; $CC $flags -r *.o -o joined.obj
            objdump -dr joined.obj | sed -n '/<set>:/,/^$/p' | grep -c -e __tsan_func_entry -e __tsan_write1 -e __sanitizer_cov_trace_pc
        done; done";
    overflow_across_modules().expect(script, &"3\n".repeat(4))
}

#[test]
fn rule_7_the_link_trusts_no_effect_from_before_instrumentation() -> Checked {
    let sandbox = with_stdio(&[
        ("get.c", "__attribute__((noinline)) int get(int *cells, int i) { return cells[i]; }"),
        ("main.c", "void *malloc(unsigned long); int get(int *, int); int main(void) { get(malloc(8), 2); }"),
    ]);
    let script = "for mode in thin full; do for caller in prelink postlink; do for callee in prelink postlink; do
            flags=\"-O2 -flto=$mode -fsanitize=address\"; $CC $flags -fsanitize-lto-phase=$caller -c main.c
            $CC $flags -fsanitize-lto-phase=$callee -c get.c; $CC $flags *.o; (./a.out 2>&1 || true) | grep -c 'ERROR.*heap-buffer-overflow'
        done; done; done";
    sandbox.expect(script, &"1\n".repeat(8))
}

#[test]
fn rule_5_code_generation_lowers_hints_without_the_optimizer() -> Checked {
    let sandbox = with_stdio(&[(
        "hints.c",
        "__attribute__((optnone)) int f(int x) { char a[2]; return __builtin_expect_with_probability(x, 1, 0.9) + __builtin_constant_p(x) + !__builtin_object_size(a + x, 0); }
        int main(int argc, char **argv) { printf(\"%d\\n\", __builtin_expect(f(argc), 0) != 0); }",
    )]);
    let script = "$CC -O2 -flto=thin -Xclang -disable-llvm-passes -c hints.c; for how in -Wl,--lto-O0 -passes=dce -O2; do $CC $how hints.o; ./a.out; done";
    sandbox.expect(script, "1\n1\n1\n")
}

#[test]
fn rule_4_hooks_extend_the_link_time_pipeline() -> Checked {
    counter()
        .expect("$CC -O2 -flto=thin -c *.c; $CC *.o -passes-ep-optimizer-last=dot-cfg 2>&1 | grep -c '^digraph'", "3\n")
}

#[test]
fn rule_6_intents_survive_import() -> Checked {
    let sandbox = with_stdio(&[
        (
            "range.c",
            "#include \"exempt.h\"\nEXEMPT int pick(int x, int y) { if (x > 16 && x < 32) puts(\"in\"); return x > y ? x : y; }",
        ),
        (
            "main.c",
            "#include \"exempt.h\"\nint pick(int, int); EXEMPT int main(int argc, char **argv) { return pick(argc, **argv); }",
        ),
    ]);
    sandbox.write("exempt.h", "#ifndef EXEMPT\n#define EXEMPT\n#endif\n");
    // Prints whether `pick` was inlined, and whether any code has the merged test or a select.
    let survey = |callee: &str, caller: &str| {
        format!(
            "$CC -O2 -flto=thin {callee} -c range.c; $CC -O2 -flto=thin {caller} -c main.c; $CC *.o -Rpass=inline -print-after=globaldce 2> log
            for sign in 'inlined into' ', -17' select; do grep -q -e \"$sign\" log && echo -n y || echo -n n; done"
        )
    };
    sandbox.expect(&survey("", ""), "yyy")?;
    for (flag, allowed) in [
        ("-foptimize-for-fuzzing", "nn"),
        ("-fno-simplify-cfg", "nn"),
        ("-fno-speculative-code-motion", "nn"),
        ("-frefine-value-range-with-original-var", "ny"),
    ] {
        sandbox.expect(&survey(flag, flag), &format!("y{allowed}"))?;
        sandbox.expect(&survey(flag, ""), &format!("n{allowed}"))?;
    }
    let exempt = r#"'-DEXEMPT=__attribute__((disable_passes("simplifycfg", "if-convert")))'"#;
    sandbox.expect(&survey(exempt, exempt), "ynn")?;
    sandbox.expect(&survey(exempt, ""), "nnn")
}
