//! Compiles mimalloc, from the source that libmimalloc-sys carries, with settings that the crate has no features for.
//!
//! Its memory comes in huge pages, all of which the kernel must clear, and with smaller pages of its own it leaves far
//! less of them unused. It can then manage arenas of only 448 MiB.

fn main() {
    let include = std::env::var("DEP_MIMALLOC_INCLUDE_DIR").expect("libmimalloc-sys names its headers");
    println!("cargo:rerun-if-changed=build.rs");
    // Relocating the program's tables would take a good part of each start.
    println!("cargo:rustc-link-arg-bins=-no-pie");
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
