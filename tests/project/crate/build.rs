fn main() {
    let mut build = cc::Build::new();
    build.file("../sum.c").warnings_into_errors(true).flag_if_supported("-fno-such-feature").compile("sum");
    let compiler = build.get_compiler();
    assert!(compiler.is_like_clang() && build.is_flag_supported("-fwrapv").unwrap());

    let folder = std::env::var("OUT_DIR").unwrap();
    let library = format!("{folder}/libscale.so");
    assert!(compiler.to_command().args(["-shared", "../scale.c", "-o", &library]).status().unwrap().success());
    println!("cargo::rustc-link-lib=scale\ncargo::rustc-link-arg=-Wl,-rpath,{folder}");
    println!("cargo::rerun-if-changed=../scale.h");
}
