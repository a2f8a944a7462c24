//! The `sancc` command. All its work is in the library, where a fuzzer can reach the command line's parser.

mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn main() -> std::process::ExitCode {
    sancc::main()
}
