//! Today's distributions: their default flags, and under `--full` a Debian 13 root with only gcc and libc6-dev added.

use libtest_mimic::{Arguments, Trial};
use sancc_tests::programs::{PROGRAMS, Program, require_same};
use sancc_tests::{Checked, Sandbox, is_full_run, repository, sancc};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

/// `CFLAGS`, `CPPFLAGS` and `LDFLAGS` together. Fedora's are those for clang, whose two files each hold one flag.
const DISTRIBUTIONS: [(&str, &str); 3] = [
    (
        "debian",
        "-g -O2 -Werror=implicit-function-declaration -ffile-prefix-map=/build=. -fstack-protector-strong \
         -fstack-clash-protection -Wformat -Werror=format-security -fcf-protection -Wdate-time -D_FORTIFY_SOURCE=2 -Wl,-z,relro",
    ),
    (
        "fedora",
        "-O2 -flto=thin -ffat-lto-objects -fexceptions -g -grecord-gcc-switches -pipe -Wall -Werror=format-security \
         -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 -Wp,-D_GLIBCXX_ASSERTIONS --config=./hardened.cfg \
         -fstack-protector-strong -m64 -march=x86-64 -mtune=generic -fasynchronous-unwind-tables -fstack-clash-protection \
         -fcf-protection -mtls-dialect=gnu2 -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -Wl,-z,relro \
         -Wl,--as-needed -Wl,-z,pack-relative-relocs -Wl,-z,now --config=./hardened-ld.cfg -Wl,--build-id=sha1",
    ),
    (
        "arch",
        "-march=x86-64 -mtune=generic -O2 -pipe -fno-plt -fexceptions -Wp,-D_FORTIFY_SOURCE=3 -Wformat \
         -Werror=format-security -fstack-clash-protection -fcf-protection -fno-omit-frame-pointer \
         -mno-omit-leaf-frame-pointer -g -flto=auto -Wl,-O1 -Wl,--sort-common -Wl,--as-needed -Wl,-z,relro -Wl,-z,now \
         -Wl,-z,pack-relative-relocs",
    ),
];

fn new_sandbox() -> Sandbox {
    Sandbox::with_files(&[("hardened.cfg", "-fPIE"), ("hardened-ld.cfg", "-pie")])
}

/// It is made once, from the mirror that apt has for Debian, and only a whole one gets the name.
static ROOT: LazyLock<Checked<PathBuf>> = LazyLock::new(|| {
    let target =
        std::env::var_os("CARGO_TARGET_DIR").map_or(repository().join("target"), |path| repository().join(path));
    let root = target.join("debian-13");
    let script = format!(
        r#"root='{}'; test ! -d "$root" || exit 0
        mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
            awk -v release="$(. /etc/os-release; echo $VERSION_CODENAME)" '$2 == release && $3 == "main" && !seen++ {{ print $1 }}')
        mkdir -p "$root.part"; rm -r --one-file-system "$root.part"
        unshare --mount debootstrap --variant=minbase --include=gcc,libc6-dev trixie "$root.part" "${{mirror:?apt has no Debian mirror}}"
        mv "$root.part" "$root""#,
        root.display()
    );
    Sandbox::default().shell(&script).succeeded().map(|_| root)
});

/// Gives the sandbox `./inside`, which runs a command in the root, and `./cc`, which runs sancc there.
fn enter_root(sandbox: &Sandbox, sources: &[PathBuf]) -> Checked {
    let root = ROOT.clone()?;
    let compiler = Path::new(sancc()).parent().expect("the compiler is in a folder").to_owned();
    let shared =
        [std::env::temp_dir(), "/proc".into(), "/dev".into(), compiler].into_iter().chain(sources.iter().cloned());
    // The mounts are private to the command, and go with it.
    let mounts: String =
        shared.map(|path| format!("mount --mkdir --bind '{0}' '{1}{0}'\n", path.display(), root.display())).collect();
    sandbox
        .write("mounted", format!("set -e\n{mounts}exec unshare --root='{}' --wd=\"$PWD\" \"$@\"\n", root.display()));
    sandbox.write("inside", "#!/bin/sh\nexec unshare --mount sh ./mounted \"$@\"\n");
    sandbox.write("cc", format!("#!/bin/sh\nexec ./inside '{}' \"$@\"\n", sancc()));
    sandbox.shell("chmod +x inside cc").succeeded().map(drop)
}

fn check_flags(flags: &str) -> Checked {
    let sandbox = new_sandbox();
    sandbox.write("a.c", "#include <stdio.h>\nstatic __thread char text[9];\nint main(int n, char **v) { sprintf(text, \"%d\", n); puts(text); }");
    let script = format!(
        "for lto in -fno-lto '' '-flto=auto -ffat-lto-objects'; do $CC {flags} $lto -Werror -c a.c; $CC {flags} $lto a.o; ./a.out; done 2>&1"
    );
    sandbox.expect(&script, "1\n1\n1\n")
}

/// Every header that gcc takes alone, sancc takes too.
fn check_headers(level: u32) -> Checked {
    let sandbox = Sandbox::default();
    enter_root(&sandbox, &[])?;
    let script = format!(
        r#"flags='-O2 -D_GNU_SOURCE -D_FORTIFY_SOURCE={level} -w -c one.c'; count=0
        for header in $(dpkg -L libc6-dev | grep '\.h$'); do
            echo '#include' "<$header>" > one.c
            if $CC $flags 2> /dev/null; then count=$((count + 1)); elif gcc $flags 2> /dev/null; then echo $header; fi
        done; test $count -gt 200; . /etc/os-release; echo $VERSION_ID"#
    );
    sandbox.write("headers", script);
    sandbox.expect("./inside bash -e headers", "13\n")
}

fn check_program(program: &Program, expected: &OnceLock<Checked<String>>, flags: &str) -> Checked {
    let sandbox = new_sandbox();
    enter_root(&sandbox, &[program.folder(), repository().join("tests/programs")])?;
    program.link(&sandbox, "./cc", flags, &program.compile(&sandbox, "./cc", flags)?)?;
    let found = sandbox.run("./inside", ["./program", "1"]).succeeded()?.stdout;
    require_same(&expected.get_or_init(|| program.build_and_run("gcc", "-O0")).clone()?, &found)
}

fn main() {
    static EXPECTED: [OnceLock<Checked<String>>; PROGRAMS.len()] = [const { OnceLock::new() }; PROGRAMS.len()];
    let mut trials = Vec::new();
    for (name, flags) in DISTRIBUTIONS {
        trials.push(Trial::test(format!("{name} flags"), move || Ok(check_flags(flags)?)));
        for (program, expected) in PROGRAMS.iter().zip(&EXPECTED).filter(|_| is_full_run()) {
            let name = format!("{name} {}", program.name);
            trials.push(Trial::test(name, move || Ok(check_program(program, expected, flags)?)));
        }
    }
    for level in (0..=3).filter(|_| is_full_run()) {
        trials.push(Trial::test(format!("headers at fortify level {level}"), move || Ok(check_headers(level)?)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
