//! Sets up the link for a quick start.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    // Relocating the program's tables would take a good part of each start.
    println!("cargo:rustc-link-arg-bins=-no-pie");
    // Loading libgcc_s would too. With the unwinder linked in, nothing needs it.
    println!("cargo:rustc-link-lib=static:-bundle=gcc_eh");
    order_functions();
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
