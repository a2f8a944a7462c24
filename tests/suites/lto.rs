//! Link-time optimization: importing, the linker's rules, the cache, distributed builds and stored objects.

use sancc_tests::{Checked, Sandbox, repository};

const LINKERS: [&str; 4] = ["bfd", "gold", "lld-19", "mold"];

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::default();
    files.iter().for_each(|(name, text)| sandbox.write(name, format!("#include <stdio.h>\n{text}\n")));
    sandbox
}

fn counter() -> Sandbox {
    project(&[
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
fn the_linker_chooses_among_weak_common_and_aliased_symbols() -> Checked {
    let sandbox = project(&[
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
fn options_that_name_symbols_hold() -> Checked {
    let sandbox = counter();
    sandbox.write(
        "wrap.c",
        "int __real_next(void); int __wrap_next(void) { return __real_next() + 1; } int kept(void) { return 0; }",
    );
    expect_everywhere(&sandbox, "$LTO *.c -Wl,--wrap=next -u kept; ./a.out; nm a.out | grep -ci ' T kept'", "44\n1\n")
}

#[test]
fn a_shared_library_exports_by_its_script_and_can_be_interposed() -> Checked {
    let sandbox = project(&[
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
        (with_byte(60), "checksum"),
        (sandbox.read("next.o")?, "LLVM bitcode"),
    ] {
        sandbox.write("bad.o", contents);
        sandbox.shell("$CC bad.o").refused("cannot read 'bad.o'")?.refused(cause)?;
    }
    Ok(())
}

#[test]
fn the_cache_spares_unchanged_back_ends() -> Checked {
    let script = "link() { $CC -O2 -flto=thin -v -Wl,--thinlto-cache-dir=cache $1 *.c 2>&1 | grep -c 'LTO back end' || true; ./a.out; }
        link; link; sed -i 's/%d/=%d/' show.c; link; truncate -s 100 cache/*; link
        link -Wl,--thinlto-cache-policy=cache_size_files=2; ls cache | wc -l";
    counter().expect(script, "3\n42\n0\n42\n1\n=42\n3\n=42\n0\n=42\n2\n")
}

#[test]
fn distributed_back_ends_need_only_their_listed_inputs() -> Checked {
    let script = "$CC -O2 -flto=thin -c *.c; $CC *.o -o whole; $CC *.o -Wl,--thinlto-index-only=list,--thinlto-emit-imports-files; cat main.o.imports
        for object in $(cat list); do
            mkdir $object.d; cp $object $object.thinlto.bc $(cat $object.imports) $object.d
            (cd $object.d; $CC -x ir $object -fthinlto-index=$object.thinlto.bc -c -o native.o)
        done
        $CC *.d/native.o -o apart; cmp whole apart; ./apart";
    counter().expect(script, "next.o\n42\n")
}

#[test]
fn rule_5_code_generation_lowers_hints_without_the_optimizer() -> Checked {
    let sandbox = project(&[(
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
    let sandbox = project(&[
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

/// What an earlier release stored must keep working. `tests/fixtures/README.md` says how to add a version.
#[test]
fn stored_files_of_every_format_version_still_link() -> Checked {
    let script = format!(
        "for version in '{}'/version-*; do
            cp $version/* .; $CC -fsanitize=address main.o library.o; ./a.out; $CC -fsanitize=address main.o library.ll; ./a.out
            for name in main library; do $CC -x ir $name.o -fthinlto-index=$name.o.thinlto.bc -c -o $name.native; done
            $CC -fsanitize=address *.native; ./a.out
        done | sort | uniq -c | awk '{{ print $1 % 3, $2, $3 }}'",
        repository().join("tests/fixtures").display()
    );
    Sandbox::default().expect(&script, "0 stored 42\n")
}
