//! The preprocessor's text, rules, pragmas and answers, beside clang's.

use sancc_tests::{Checked, Random, Sandbox, repository};

fn expect(source: &str, script: &str, stdout: &str) -> Checked {
    Sandbox::with_files(&[("a.c", source)]).expect(script, stdout)
}

#[test]
fn forwarded_options_come_last() -> Checked {
    let script =
        "$CC -E -P -Wp,-ULEVEL,-DLEVEL=3 -DLEVEL=2 a.c; $CC -E -P -Xpreprocessor -U -Xpreprocessor LEVEL -DLEVEL a.c
        $CC -E -P -Wp,-MMD,rule,-DLEVEL=4,-MT,goal a.c; cat rule";
    expect("LEVEL", script, "3\nLEVEL\n4\ngoal: a.c\n")
}

#[test]
fn rules_are_clangs() -> Checked {
    let sandbox = Sandbox::with_files(&[
        ("system/library.h", "#include <once.h>\n#include <guarded.h>\n#include <plain.h>\n#include <hidden.h>"),
        ("project/once.h", "#pragma once"),
        ("project/guarded.h", "#ifndef G\n#define G\n#endif"),
        ("project/plain.h", ""),
        ("project/hidden.h", ""),
        ("list", "fun:f"),
        ("a.c", "#include <library.h>\n#include \"once.h\"\n#include <guarded.h>\n#include \"plain.h\""),
    ]);
    let script = r#"rule() { rm -f *.d out.i; $1 -isystem system -Iproject a.c $flags > said; tail -n +1 said $(ls | matches -E '\.d$|^out\.i$') |
            grep -v '^#' | matches -oP '[\w./]+\.[cdhio]\b:?|list$' | sort; }
        for flags in -MM '-E -MD -o out.i' '-E -MMD' '-M -o out.i' '-MM -M' '-c -MMD -MD' '-M -MMD' '-MM -MD' '-c -MMD -o out.obj'; do
            test "$(rule $CC)" = "$(rule clang-19)" && echo same || echo "$flags"
        done | uniq; $CC -isystem system -Iproject -MM -fsanitize-ignorelist=list a.c | tail -n 1"#;
    sandbox.expect(script, "same\n  list\n")
}

#[test]
fn a_line_starts_where_its_macro_call_does() -> Checked {
    let source =
        "#define ROW(name, text) name text\n#define KEEP(...) __VA_ARGS__\nKEEP(ROW(alpha, 1))\n  ROW(\nbeta, 2)\nend";
    expect(source, "$CC -E a.c | tail -n 4", "alpha 1\n  beta 2\n\nend\n")
}

#[test]
fn optional_groups_paste_as_in_gcc() -> Checked {
    let mut random = Random(1);
    let mut source = String::from("#define NOTHING\n");
    for number in 0..400 {
        let mut operand = |may_group: bool| {
            let mut word = || random.pick(&["a", "b", "word", "__VA_ARGS__"]);
            let [first, second, third] = [word(), word(), word()];
            match if may_group { random.below(6) } else { 0 } {
                0 | 1 => first.to_owned(),
                2 => format!("__VA_OPT__({first})"),
                3 => format!("__VA_OPT__({first} {second})"),
                4 => format!("__VA_OPT__({first} {second} ## {third})"),
                _ => format!("__VA_OPT__({first} ## {second} {third})"),
            }
        };
        let operands = [operand(true), operand(true), operand(true)];
        let body = format!(
            "{}{}{}{}{}",
            operands[0],
            random.pick(&[" ", " ## "]),
            operands[1],
            random.pick(&[" ", " ## "]),
            operands[2]
        );
        source += &format!("#define M{number}(a, b, ...) [ {body} ]\n");
        source.extend(
            [",,z", "x,,z", ",y,z", "x,y,", "NOTHING,y,z"].map(|arguments| format!("M{number}({arguments})\n")),
        );
    }
    // clang takes neighbouring empty arguments for one, against the standard.
    let script = "text() { $1 -E -P a.c | grep . | tr -s ' '; }; diff <(text $CC) <(text gcc); text $CC | wc -l";
    expect(&source, script, "2000\n")
}

#[test]
fn a_character_in_a_condition_has_the_sign_of_char() -> Checked {
    let source = "#if 'a' - 'b' < 0\nsigned\n#endif\n#if '\\377' > 0\nlarge\n#endif\n#if L'a' - L'b' < 0\nwide\n#endif";
    expect(source, "$CC -E -P a.c; $CC -E -P -funsigned-char a.c", "signed\nwide\nlarge\nwide\n")
}

#[test]
fn times_are_local_and_the_timestamp_is_the_files() -> Checked {
    let script = r#"unset SOURCE_DATE_EPOCH; echo __TIMESTAMP__ > b.h; TZ=UTC touch -t 200106151200 a.c; TZ=UTC touch -t 199912312330 b.h
        TZ=UTC $CC -E -P a.c; TZ=EAST-2 $CC -E -P a.c; TZ=EAST-2 SOURCE_DATE_EPOCH=0 $CC -E -P a.c | uniq
        echo __TIMESTAMP__ | $CC -E -P -; for zone in WEST+12 EAST-12; do echo __DATE__ | TZ=$zone $CC -E -P -; done | uniq | wc -l"#;
    let times = [
        "Fri Jun 15 12:00:00 2001",
        "Fri Dec 31 23:30:00 1999",
        "Fri Jun 15 14:00:00 2001",
        "Sat Jan  1 01:30:00 2000",
    ];
    let times = times.iter().chain(&["Thu Jan  1 00:00:00 1970", "??? ??? ?? ??:??:?? ????"]);
    expect(
        "__TIMESTAMP__\n#include \"b.h\"",
        script,
        &(times.map(|time| format!("\"{time}\"\n")).collect::<String>() + "2\n"),
    )
}

#[test]
fn unicode_white_space_is_white_space() -> Checked {
    let source =
        "_#_define_ADD(a,_b)_a_+_b\n#if_0\n_#_else\nint_main(void)_{_return_ADD_(1,_-1)_+_sizeof\"_\"_*_0;_}\n#endif_";
    let sandbox = Sandbox::default();
    let spaces = "\u{85}\u{a0}\u{1680}\u{180e}\u{2000}\u{2005}\u{200a}\u{2028}\u{2029}\u{202f}\u{205f}\u{3000}";
    for space in spaces.chars() {
        sandbox.write(format!("{}.c", u32::from(space)), source.replace('_', &space.to_string()));
    }
    let script = "for file in *.c; do $CC -w $file; ./a.out; done
        printf 'int\\302\\240\\302\\240a;' | $CC -xc -fsyntax-only - 2>&1 | grep -c Wunicode-whitespace";
    sandbox.expect(script, "2\n")
}

#[test]
fn pragmas_that_report_do_so_under_e_too() -> Checked {
    let sandbox = Sandbox::with_files(&[("new.h", "")]);
    for (source, error) in [
        ("#pragma GCC poison gets\nint gets;", "poisoned identifier 'gets'"),
        ("#pragma GCC error \"stop\"", "error: stop"),
        ("#pragma GCC dependency \"absent.h\"", "'absent.h' file not found"),
        ("#pragma GCC dependency \"new.h\" run make", "older than dependency 'new.h' run make"),
    ] {
        sandbox.write("a.c", source);
        sandbox.shell("touch -t 200001010000 a.c; $CC -Werror -E a.c").refused(error)?;
    }
    sandbox.write("a.c", "#ident \"name\"\n#pragma GCC poison gets\n#pragma pack(1)\n#pragma unknown\n");
    sandbox.expect("$CC -E -P a.c", "#ident \"name\"\n#pragma pack(1)\n#pragma unknown\n")
}

#[test]
fn a_restricted_macro_is_for_the_main_file() -> Checked {
    let source = "#define A 1\n#pragma clang restrict_expansion(A)\nint a = A;\n#include \"b.h\"";
    expect(source, "echo 'int b = A;' > b.h; $CC -c a.c 2>&1 | grep warning: | cut -d : -f 1", "b.h\n")
}

#[test]
fn no_feature_is_claimed_that_clang_lacks() -> Checked {
    let names = "address_sanitizer leak_sanitizer undefined_behavior_sanitizer coverage_sanitizer c_alignas c_atomic c_attributes \
        cxx_fixed_enum gnu_asm gnu_asm_goto_with_outputs nullability tls overloadable_unmarked pragma_stdc_cx_limited_range blocks";
    let answers: String =
        names.split(' ').map(|name| format!("{name} __has_feature({name}) __has_extension({name})\n")).collect();
    let source =
        answers + "__is_target_arch(x86_64) __is_target_arch(amd64) __is_target_arch(bpfel) __is_target_os(Linux)";
    let script = r#"for flags in '' -std=c99 -pedantic-errors -fsanitize={address,shift,fuzzer-no-link} --target=bpfel; do
            diff -w <($CC $flags -E -P a.c | grep -v tls) <(clang-19 $flags -E -P a.c | grep -v tls) && echo same
        done | uniq"#;
    expect(&source, script, "same\n")
}

#[test]
fn embed_takes_the_start_of_an_endless_file() -> Checked {
    expect("#embed \"/dev/zero\" limit(3)", "$CC -E -P a.c | tr -d ' '", "0,0,0\n")
}

#[test]
fn an_equals_sign_stands_for_the_system_root() -> Checked {
    let script = "mkdir -p root/own; echo found > root/own/b.h; $CC --sysroot=root -I=/own -E -P a.c";
    expect("#include <b.h>", script, "found\n")
}

#[test]
fn the_manual_lists_each_pragma() -> Checked {
    let script = format!(
        r#"names() {{ $CC --help | sed -n '/^Pragmas:/,$p' | grep -oP "'\K\w[^']*(?=')" | sort; }}
        diff <(names) <(sed -n '/^## Pragmas/,/^## Pre/p' '{}/docs/preprocessor.md' | grep '^| `' | cut -d '|' -f 2 | grep -oP '`\K\w[^`]*(?=`)' | sort)
        names | grep -c poison"#,
        repository().display()
    );
    expect("", &script, "2\n")
}

const MODES: &str = r#"#define ONE 1 /* in a body */
#define ADD(x, ...) x /* a */ + #x /* b */ __VA_ARGS__ // c
#define JOIN(a, b) a /* d */ ## /* e */ b
#include "outer.h"
/* two
   lines */ int one = ONE; // after
#if ONE /* in a directive */
ADD(/* in an argument */ 2) JOIN(x, y) __LINE__
#endif
#undef ONE
#include "inner.h""#;

fn with_headers() -> Sandbox {
    Sandbox::with_files(&[
        ("a.c", MODES),
        ("outer.h", "#include \"inner.h\"\n#define OUTER\nint outer;"),
        ("inner.h", "#pragma once"),
    ])
}

#[test]
fn directives_are_kept_on_request() -> Checked {
    let script = r#"kept() { $1 -E -undef -nostdinc $2 a.c | sed 's| /\* clang.*||; s/ *$//' | grep -E '^#(define|undef|include) [^_]'; }
        diff <(kept $CC -dD) <(kept clang-19 -dD); diff <(kept $CC -dI) <(kept clang-19 -dI); diff <(kept $CC -dN) <(kept gcc -dN)
        $CC -E -dD -DGIVEN=2 a.c | grep -c -e '^#define GIVEN 2' -e '^#define __x86_64__ 1'
        $CC -E -fuse-line-directives a.c | grep -m 1 inner"#;
    with_headers().expect(script, "2\n#line 1 \"inner.h\"\n")
}

#[test]
fn comments_are_kept_on_request() -> Checked {
    // Whatever is kept, the text means the same, and on the same lines.
    let script = r#"for flag in -C -CC; do
            $CC -E $flag a.c -o b.c; diff <($CC -E -P b.c | tr -d ' \n') <($CC -E -P a.c | tr -d ' \n'); $CC -E -P $flag a.c | tail -n 2
        done
        echo 'int late = undeclared;' >> outer.h; sed -i '/^ADD/d; $a int later = missing;' a.c; $CC -E -C a.c -o a.i
        fails $CC -c a.i 2>&1 | grep -oE '^[a-z.]+:[0-9]+'; fails $CC -C -c a.c 2>&1 | grep -c 'need -E'"#;
    let expected = "   lines */ int one = 1; // after\n2 + \"2\" xy 8\n   lines */ int one = 1 /* in a body */; // after\n\
        2 /* a */ + \"2\" /* b */ /* c*/ xy 8\nouter.h:4\na.c:11\n1\n";
    with_headers().expect(script, expected)
}

#[test]
fn headers_are_listed_as_by_clang() -> Checked {
    let script = r#"touch forced.h; for flags in -H '-H -fshow-skipped-includes' '-H -include forced.h'; do
            diff <($CC -E $flags a.c 2>&1 > /dev/null) <(clang-19 -E $flags a.c 2>&1 > /dev/null | sed 's| \./| |')
        done
        echo '#include <stdint.h>' | $CC -H -c -xc - 2>&1 | sed -n 1p
        echo '#include "made/later.h"' | cat - outer.h > b.c; $CC -MM -MG b.c -fdepfile-entry=extra | tr -d '\\\n'
        fails $CC -MG -MD -c b.c 2>&1 | grep -o ' needs -M'"#;
    with_headers().expect(script, ". /usr/include/stdint.h\nb.o: b.c   made/later.h   inner.h   extra needs -M\n")
}

#[test]
fn a_file_of_macros_gives_no_text() -> Checked {
    let script = r#"echo '#ifdef OUTER
        int forced = GIVEN;
        #endif' > forced.h; echo 'OUTER end' > b.c
        $CC -E -P -include forced.h -imacros outer.h --imacros=inner.h -DGIVEN=3 b.c | tr -s ' '
        echo 'OUTER char outer;' > b.c; $CC -imacros outer.h -MMD -c b.c; grep -c outer.h b.d
        fails $CC -imacros absent.h -c b.c 2>&1 | grep -o 'file not found'"#;
    with_headers().expect(script, " int forced = 3;\n end\n1\nfile not found\n")
}

#[test]
fn traditional_text_keeps_its_shape() -> Checked {
    let source = "#define N 3\n#define GLUE(a, b) a/**/b // kept\n\tx  =\t N // 2\n  f' GLUE(c,d)  /* gone */ a/**/b\n#-}\n\
        #ifndef __STDC__ // a remark\n-N-N\n#endif\n#define TEXT(a) #a #f0 a ## b\nTEXT(1)";
    let script = "$CC -E -P -undef -traditional -x assembler-with-cpp a.c; fails $CC -traditional-cpp -c a.c 2>&1 | grep -c 'needs -E'";
    expect(source, script, "\tx  =\t 3 // 2\n  f' cd // kept   ab\n#-}\n-3-3\n#1 #f0 1 ## b\n1\n")
}

#[test]
fn lexical_flags_are_clangs() -> Checked {
    let source = "#define a 1\n??= a$b __GNUC__ __GNUC_MINOR__\n%:define D 2\nD";
    let script = r#"text() { $1 -w -E -P $flags a.c | tr -d ' \n'; }; sed -i 's/^??=/x ??=/' a.c
        for flags in '' -trigraphs '-std=c99 -fno-trigraphs' -fno-digraphs -fno-dollars-in-identifiers -fgnuc-version={0,9.3}; do
            test "$(text $CC)" = "$(text clang-19)"; text $CC; echo
        done | sort -u | wc -l
        echo 'int asm, typeof;' > b.c; $CC -fno-asm -c b.c; echo 'typeof(1) x;' > b.c; $CC -std=c99 -fgnu-keywords -c b.c"#;
    expect(source, script, "6\n")
}

#[test]
fn rarer_flags_for_the_search_path() -> Checked {
    let sandbox = Sandbox::with_files(&[
        ("root/usr/include/a.h", "in_root"),
        ("root/more/b.h", "below_root"),
        ("top/late/c.h", "late"),
        ("top/late/a.h", "hidden"),
        ("top/early/b.h", "early"),
        ("data/bytes", ""),
        ("third/party.h", "#warning silent"),
        ("a.c", "#include <a.h>\n#include <b.h>\n#include <c.h>\n#embed <bytes>\n#include \"third/party.h\""),
    ]);
    let script = "flags='-E -P -isysroot root -iwithsysroot /more -iprefix top/ -iwithprefix late --embed-dir=data'
        echo 'static void idle(void) {}' > third/party.h; $CC $flags a.c | head -n 4 | xargs
        $CC $flags -iwithprefixbefore early a.c | sed -n 2p
        echo '#include \"third/party.h\"' > b.c; $CC -MM --system-header-prefix=third/ b.c";
    sandbox.expect(script, "in_root below_root late 10\nearly\nb.o: b.c\n")
}
