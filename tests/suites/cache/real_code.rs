//! Code that was not written for this suite, after an edit that moves all its lines and renumbers all its symbols.

use crate::compare::{Work, both_ways, both_ways_succeed};
use sancc_tests::programs::Program;
use sancc_tests::{Checked, Sandbox, is_full_run, repository};

const FUZZING: &str = "-O2 -g -fsanitize=address,fuzzer-no-link";

const NEW_START: &str = "struct cache_probe { char text[9]; };
    const char *cache_probe(struct cache_probe *p, int n) {
        if (n > 3) { int i = n; p->text[i] = 1; }
        return n ? \"one\" : \"two\";
    }\n";

/// Gives the work after the edit.
fn edit_program(name: &str, flags: &str, is_chosen: impl Fn(&str) -> bool, edit: [&str; 2]) -> Checked<Work> {
    let (program, sandbox, mut work) = (Program::named(name), Sandbox::default(), Work::default());
    let (arguments, mut is_edited) = (format!("{flags} {} -w -c a.c", program.flags().join(" ")), false);
    for source in program.sources().iter().filter(|path| is_chosen(path.file_name().unwrap().to_str().unwrap())) {
        // A function that uses its line does change.
        let text = std::fs::read_to_string(source).unwrap().replace("__LINE__", "1");
        is_edited |= text.contains(edit[0]);
        sandbox.write("a.c", &text);
        sandbox.shell(&format!("$CC {arguments} -fcache-dir=cache")).succeeded()?;
        sandbox.write("a.c", NEW_START.to_owned() + &text.replacen(edit[0], edit[1], 1));
        work += both_ways_succeed(&sandbox, &arguments, "a.o")?;
    }
    assert!(is_edited);
    Ok(work)
}

fn require_under(percentage: usize, work: Work) -> Checked {
    if work.missed * 100 < work.functions * percentage { Ok(()) } else { Err(format!("too many misses: {work:?}")) }
}

#[test]
fn lua() -> Checked {
    let edit = ["luaL_argcheck(L, c <= (lua_Unsigned)UCHAR_MAX,", "if (c) luaL_argcheck(L, c <= 254,"];
    let is_chosen = |name: &str| is_full_run() || ["lstrlib.c", "lparser.c", "lvm.c"].contains(&name);
    require_under(6, edit_program("lua", FUZZING, is_chosen, edit)?)
}

#[test]
fn sqlite() -> Checked {
    let edit = ["  u8 state = 0;   /* Current state", "  if (!zSql) return 7;\n  u8 state = 0; /*"];
    let all = if is_full_run() { &["-O0 -g", "-O2", FUZZING][..] } else { &["-O0 -g"] };
    all.iter().try_for_each(|flags| require_under(1, edit_program("sqlite", flags, |_| true, edit)?))
}

/// They have every kind of instruction, and most messages. All share one pack, so one may hit what another left.
#[test]
fn the_cases() -> Checked {
    let topics = repository().join("tests/cases").read_dir().unwrap().map(|topic| topic.unwrap().path());
    let mut cases = Vec::from_iter(topics.flat_map(|it| it.read_dir()).flatten().map(|case| case.unwrap().path()));
    cases.retain(|case| case.extension().is_some_and(|extension| extension == "c"));
    cases.sort();
    let (sandbox, mut work) = (Sandbox::default(), Work::default());
    for (index, case) in cases.iter().step_by(if is_full_run() { 1 } else { 29 }).enumerate() {
        let text = std::fs::read(case).unwrap();
        let own = String::from_utf8_lossy(&text);
        let own = own.lines().find_map(|line| line.strip_prefix("// flags:")).unwrap_or_default();
        let folder = case.parent().unwrap().to_str().unwrap();
        let level = ["-O2 -g", "-O0 -g", "-O3"][index % 3];
        let arguments = format!("{level} {} -I{folder} -c a.c", own.replace("%S", folder));
        // What these print holds times.
        if arguments.contains("-ftime-") {
            continue;
        }
        let in_case = |problem: String| format!("{}: {problem}", case.display());
        sandbox.write("a.c", &text);
        both_ways(&sandbox, &arguments, "a.o").map_err(in_case)?;
        sandbox.write("a.c", [NEW_START.as_bytes(), &text].concat());
        work += both_ways(&sandbox, &arguments, "a.o").map_err(in_case)?.unwrap_or_default();
    }
    // Most are small, so the new function counts for much.
    require_under(50, work)
}
