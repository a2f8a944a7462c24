//! Sets up the link for a quick start, and compiles mimalloc from the source that libmimalloc-sys carries, with settings that
//! the crate has no features for.
//!
//! Its memory comes in huge pages, all of which the kernel must clear, and with smaller pages of its own it leaves far
//! less of them unused. It can then manage arenas of only 448 MiB.

fn main() {
    let include = std::env::var("DEP_MIMALLOC_INCLUDE_DIR").expect("libmimalloc-sys names its headers");
    println!("cargo:rerun-if-changed=build.rs");
    // Relocating the program's tables would take a good part of each start.
    println!("cargo:rustc-link-arg-bins=-no-pie");
    // Loading libgcc_s would too. With the unwinder linked in, nothing needs it.
    println!("cargo:rustc-link-lib=static:-bundle=gcc_eh");
    order_functions();
    cc::Build::new()
        .file(format!("{include}/../src/static.c"))
        .include(include)
        .warnings(false)
        .flag("-ftls-model=initial-exec")
        .define("NDEBUG", None)
        .define("MI_BUILD_RELEASE", None)
        .define("MI_DEBUG", "0")
        .define("MI_ENABLE_LARGE_PAGES", "0")
        .define("MI_ARENA_SLICE_SHIFT", "14")
        .define("MI_DEFAULT_ARENA_RESERVE", "458752")
        .define("MI_SKIP_COLLECT_ON_EXIT", None)
        .compile("tuned_mimalloc");
}

/// Puts the functions that most runs need side by side, so that the kernel maps half as much of the program.
fn order_functions() {
    println!("cargo:rerun-if-changed=function-order.txt");
    let variable = |name: &str| std::env::var(name).unwrap_or_default();
    // Only the default linkers, ld and lld, are known to take the script.
    let has_own_linker = !variable("RUSTC_LINKER").is_empty() || variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if variable("PROFILE") != "release" || has_own_linker {
        return;
    }
    let names = std::fs::read_to_string("function-order.txt").expect("the list is beside this file");
    let rules: String = names.lines().map(|name| format!("*(.text.{name}* .text.unlikely.{name}*)\n")).collect();
    let script = format!("{}/order.ld", variable("OUT_DIR"));
    std::fs::write(&script, format!("SECTIONS {{ .text.hot : {{\n{rules}}} }} INSERT BEFORE .text;\n"))
        .expect("Cargo's folder is writable");
    println!("cargo:rustc-link-arg-bins=-T{script}");
}
