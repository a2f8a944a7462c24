//! The `sancc` command. All its work is in the library, where a fuzzer can reach the command line's parser.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    sancc::main()
}
