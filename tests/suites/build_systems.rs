//! Real build tools on the small project in `tests/project`, told nothing but `CC`.

use sancc_tests::{Checked, Sandbox, repository};

/// `changed COMMAND` runs a build, and lists the sources whose objects it made.
const HELPERS: &str = r#"
    changed() {
        sleep 0.05; touch stamp; sleep 0.05; "$@" >&2
        find . \( -name '*.o' -o -name '*.so' -o -name '*.a' -o -name app \) -type f -newer stamp |
            sed -nE 's/.*\b(main|sum|scale|extension)(\.c)?\.o$/\1/p; t; s/.*/linked/p' | sort -u | paste -sd ' '
    }
    has_inlined_sum() { test "$(objdump --disassemble=main "$1" | grep -oE '<(sum|scale)')" = '<scale'; }
    is_ours() { readelf -p .comment "$1" | grep -o -m 1 sancc; }
"#;

fn expect(script: &str, stdout: &str) -> Checked {
    let project = repository().join("tests/project");
    Sandbox::default().expect(&format!("cp -r '{}'/. .\n{HELPERS}\n{script}", project.display()), stdout)
}

/// The program works, a second build does nothing, and a touched header rebuilds just its users.
/// `check` must then print `ok`.
fn builds(configure: &str, build: &str, program: &str, check: &str) -> Checked {
    let script = format!(
        "{{ {configure}; {build}; }} >&2; {program}; changed {build}; touch scale.h; changed {build}; {program}
        {{ {check}; }} >&2; echo ok"
    );
    expect(&script, "42\n\nlinked main scale\n42\nok\n")
}

#[test]
fn make() -> Checked {
    builds(":", "make -j2 -f plain.mk", "./app", "is_ours app")
}

#[test]
fn autoconf_with_libtool() -> Checked {
    let check = "test -f .libs/libscale.so -a -f .libs/libscale.a; is_ours .libs/app
        grep 'define HAVE_MEMMEM 1' config.h; grep 'undef HAVE_NO_SUCH_FUNCTION' config.h
        grep 'define HAVE_STDATOMIC_H 1' config.h; grep 'undef HAVE_NO_SUCH_HEADER_H' config.h
        grep 'define SIZEOF_LONG 8' config.h";
    builds("autoreconf -i; ./configure", "make", "./app", check)
}

#[test]
fn cmake_in_debug() -> Checked {
    let check = "addr2line -e build/app $(nm build/app | sed -n 's/ T sum$//p') | grep sum.c:4";
    builds("cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Debug", "ninja -C build", "build/app", check)
}

#[test]
fn cmake_in_release() -> Checked {
    let check = "grep -e -O3 build/build.ninja; grep -e -fPIC build/build.ninja; is_ours build/app";
    builds("cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Release", "ninja -C build", "build/app", check)
}

/// CMake sees only a folder of the tools that it needs, where two links to GNU's stand in for LLVM's.
#[test]
fn cmake_with_ipo_and_no_llvm() -> Checked {
    let configure = "mkdir bin; ln -s $CC bin/sancc; ln -s $(which ld ar ranlib ninja cmake uname) bin
        ln -s $(which ar) bin/llvm-ar; ln -s $(which ranlib) bin/llvm-ranlib
        CC=sancc PATH=$PWD/bin cmake -G Ninja -B build -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF \
            -DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON";
    let check = "grep -e -flto=thin build/build.ninja; grep $PWD/bin/llvm-ar build/CMakeFiles/rules.ninja
        has_inlined_sum build/app";
    builds(configure, "ninja -C build", "build/app", check)
}

#[test]
fn meson_with_sanitizers() -> Checked {
    let check = "{ build/app overflow 2>&1 || true; } | grep stack-buffer-overflow";
    builds("meson setup build -Db_sanitize=address,undefined -Db_lundef=false", "ninja -C build", "build/app", check)
}

#[test]
fn meson_with_lto() -> Checked {
    let check = "has_inlined_sum build/app";
    builds("meson setup build --buildtype=release -Db_lto=true", "ninja -C build", "build/app", check)
}

/// The crate reads no dependency files: its build script runs again as a whole.
#[test]
fn cc_crate() -> Checked {
    let script = format!(
        "export CARGO_TARGET_DIR=target; build=('{}' build --offline --manifest-path crate/Cargo.toml)
        \"${{build[@]}}\"; target/debug/app; changed \"${{build[@]}}\"; touch scale.h; changed \"${{build[@]}}\"
        is_ours target/debug/app",
        env!("CARGO")
    );
    expect(&script, "42\n\nlinked sum\nsancc\n")
}

/// setuptools rebuilds a whole extension when a header that it lists has changed. It compares whole seconds.
#[test]
fn setuptools_extension() -> Checked {
    let script =
        "/usr/bin/python3 setup.py build --build-lib . >&2; /usr/bin/python3 -c 'import app; print(app.answer())'
        build='/usr/bin/python3 setup.py build_ext --build-lib .'; changed $build
        sleep 1.1; touch scale.h; changed $build
        is_ours app.*.so";
    expect(script, "42\n\nextension linked scale\nsancc\n")
}

#[test]
fn ccache_hits_on_a_second_build() -> Checked {
    // ccache distrusts a file that was changed this very second.
    let script = r#"export CCACHE_DIR=$PWD/cache; touch -d '1 minute ago' *.[ch]
        build() { rm -f *.o; ccache -z >&2; make -f plain.mk CC="ccache $CC" >&2; ./app
            ccache --print-stats | grep -E '^(direct_cache_hit|cache_miss)\b' | sort | cut -f 2 | paste -sd ' '; }
        build; build; echo 'int more(void);' >> scale.h; build"#;
    expect(script, "42\n3 0\n42\n0 3\n42\n2 1\n")
}

#[test]
fn distcc_compiles_on_a_server() -> Checked {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").map_err(|error| error.to_string())?;
    let port = listener.local_addr().map_err(|error| error.to_string())?.port();
    drop(listener);
    // As root, the server changes to a user who must be able to reach the compiler.
    let configure = format!(
        r#"chmod 755 .; cp $CC sancc; echo $PWD/sancc > compilers
        DISTCC_CMDLIST=$PWD/compilers timeout 200 distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 \
            --port {port} --jobs 2 --log-stderr --log-level info > server.log 2>&1 &
        trap "kill $!" EXIT
        until grep -q 'daemon started' server.log; do kill -0 $!; sleep 0.1; done
        export DISTCC_DIR=$PWD DISTCC_HOSTS=127.0.0.1:{port} DISTCC_FALLBACK=0 CC=distcc\ $PWD/sancc"#
    );
    let check = "timeout 10 sh -c 'until test $(grep -c COMPILE_OK server.log) = 5; do sleep 0.1; done'; is_ours app";
    builds(&configure, "make -j2 -f plain.mk", "./app", check)
}
