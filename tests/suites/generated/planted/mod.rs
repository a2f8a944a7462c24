//! Plants one bug in each of many random programs. What `-O0` reports, every pipeline must report, and none may report
//! a program's twin, in which `BUG` is 0.
//!
//! A seed's programs share a file and a sanitizer. With `--nocapture` it prints how many `-O0` reports.

mod bugs;
mod program;

use program::Program;
use sancc_tests::{Checked, Random, Sandbox};

const PROGRAMS: usize = 50;

const PRELUDE: &str = "#define _GNU_SOURCE
#include <limits.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
void leave(void);
";

/// Each program gets a process, and a file for its reports.
const MAIN: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
extern void (*programs[])(int);
void leave(void) { exit(0); }
int main(int argc, char **argv) {
    if (argc == 2) return programs[atoi(argv[1])](argc - 1), 0;
    for (int number = 0; programs[number]; number++) {
        char name[32];
        sprintf(name, "report.%d", number);
        if (!fork()) {
            if (!freopen(name, "w", stderr) || !freopen("/dev/null", "w", stdout)) abort();
            alarm(20);
            // With its aliases, the heap is shared with the parent.
            if (__has_feature(hwaddress_sanitizer)) execl(argv[0], argv[0], name + 7, NULL);
            programs[number](argc);
            return 0;
        }
        int status;
        if (wait(&status) < 0) return 1;
        FILE *report = fopen(name, "a");
        if (WIFSIGNALED(status)) fputs("It died of a signal.", report);
        fclose(report);
    }
    _exit(0);
}"#;

/// The kind of bug, and the sanitizer that is to report it.
const SANITIZERS: [(&str, &str); 15] = [
    ("address", "address"),
    ("memory", "memory"),
    ("thread", "thread"),
    ("undefined", "undefined"),
    ("leak", "leak"),
    ("hwaddress", "hwaddress"),
    ("object-bounds", "thorough"),
    ("memory", "thorough"),
    ("address", "thorough"),
    ("address", "address"),
    ("memory", "address,memory"),
    ("object-bounds", "object-bounds"),
    ("undefined", "thorough"),
    ("address", "address"),
    ("memory", "memory"),
];

const PIPELINES: [&str; 8] = [
    "-O1",
    "-O2 -flto=thin",
    "-Os",
    "-O3 -flto",
    "-Og -g",
    "-O2 -flto=thin -fsanitize-lto-phase=postlink",
    "-Oz",
    "-O3",
];

pub fn check(seed: u64) -> Checked {
    let (kind, sanitizer) = SANITIZERS[seed as usize % SANITIZERS.len()];
    let mut random = Random(seed);
    let texts: Vec<String> = (0..PROGRAMS).map(|number| Program::new(&mut random, number, kind).text(kind)).collect();
    let table: String = (0..PROGRAMS).map(|number| format!("program{number}, ")).collect();
    let source = format!("{PRELUDE}{}void (*programs[])(int) = {{{table}0}};\n", texts.concat());
    let sandbox = Sandbox::with_files(&[("planted.c", &source), ("main.c", MAIN)]);

    let runtime = match sanitizer {
        "hwaddress" => "-fsanitize-hwaddress-experimental-aliasing",
        _ if random.below(4) == 0 => "-fsanitize-runtime=gcc",
        _ => "",
    };
    let (fortify, is_shared) = (random.pick(&[0, 0, 2, 3]), random.below(4) == 0);
    let reports_of = |sanitizer: &str, flags: &str| -> Checked<Vec<String>> {
        let runtime = if sanitizer == "memory" { "" } else { runtime };
        let compile = format!(
            "$CC {flags} -w -verify-each -fsanitize={sanitizer} {runtime} -D_FORTIFY_SOURCE={fortify} -pthread -fuse-ld=lld"
        );
        let build = match is_shared {
            true => format!("{compile} -fPIC -shared planted.c -o planted.so; {compile} main.c ./planted.so"),
            false => format!("{compile} main.c planted.c"),
        };
        let options = "export {A,L,M,UB,T,HWA}SAN_OPTIONS=symbolize=0:detect_stack_use_after_return=1:random_tags=0";
        sandbox.expect(&format!("{build}; {options}; ./a.out"), "")?;
        let read = |number| std::fs::read_to_string(sandbox.path(format!("report.{number}")));
        (0..PROGRAMS).map(read).collect::<Result<_, _>>().map_err(|error| error.to_string())
    };
    let reports = |flags: &str| reports_of(sanitizer, flags);
    // `hwaddress` sees a string function's overflow only when the block is freed, and fortification stops it sooner.
    let is_stopped = |text: &String| sanitizer == "hwaddress" && text.contains("buffer overflow detected");
    let is_report = |text: &String| text.contains("Sanitizer") || text.contains("runtime error") || is_stopped(text);
    let unoptimized = reports("-O0 -DBUG=1")?;
    let found = unoptimized.iter().filter(|text| is_report(text)).count();
    println!("{kind} under {sanitizer}: -O0 reports {found} of {PROGRAMS}");
    // With its aliases `hwaddress` has only eight tags, so neighbours often share one.
    if found * 10 < PROGRAMS * if sanitizer == "hwaddress" { 6 } else { 9 } {
        return Err(format!("-O0 reports only {found} of {PROGRAMS} bugs"));
    }
    if kind != sanitizer {
        let alone = reports_of(kind, "-O0 -DBUG=1")?;
        if let Some(number) = (0..PROGRAMS).find(|&each| is_report(&alone[each]) && !is_report(&unoptimized[each])) {
            return Err(format!(
                "{sanitizer} loses the bug in\n{}that {kind} reports\n{}",
                texts[number], alone[number]
            ));
        }
    }
    let setting = format!("{sanitizer} {runtime}, fortify {fortify}, shared {is_shared}");
    for pipeline in ["-O2", random.pick(&PIPELINES)] {
        let (optimized, twins) = (reports(&format!("{pipeline} -DBUG=1"))?, reports(&format!("{pipeline} -DBUG=0"))?);
        for number in 0..PROGRAMS {
            if is_report(&unoptimized[number]) && !is_report(&optimized[number]) {
                return Err(format!("{pipeline} ({setting}) loses the bug in\n{}", texts[number]));
            }
            if !twins[number].is_empty() {
                return Err(format!("{pipeline} ({setting}) reports the twin of\n{}{}", texts[number], twins[number]));
            }
        }
    }
    Ok(())
}
