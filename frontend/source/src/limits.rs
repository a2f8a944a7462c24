//! The stated limits of the front end. `docs/language.md` lists them.

use std::sync::atomic::{AtomicU32, Ordering};

static STACK_DIVISOR: AtomicU32 = AtomicU32::new(1);

/// Says that the stack is only this part of the usual one.
pub fn shrink_stack(divisor: u32) {
    STACK_DIVISOR.store(divisor, Ordering::Relaxed);
}

/// What is left of a limit that guards the stack.
#[inline]
pub fn on_this_stack(limit: u32) -> u32 {
    limit >> STACK_DIVISOR.load(Ordering::Relaxed).trailing_zeros()
}

/// Expressions, blocks, declarators and initializers inside each other; aliases in a chain.
pub const NESTING: u32 = 4096;
/// Pointers, arrays and functions inside each other in one type, however many typedefs build it.
pub const TYPE_DEPTH: u32 = 8192;
/// Operators in one unparenthesized chain such as `a + b + c`, summed over the chains around it.
pub const OPERATOR_CHAIN: u32 = 100_000;
pub const INCLUDE_DEPTH: usize = 200;
/// Files entered in one translation unit.
pub const INCLUSIONS: usize = 1_000_000;
/// Macro calls inside the arguments of macro calls.
pub const MACRO_NESTING: u32 = 1024;
/// Tokens that one use of a macro in the source may produce, intermediate results included.
pub const MACRO_TOKENS: usize = 1 << 25;
/// Bytes in a token made by `#` or `##`.
pub const TOKEN_LENGTH: usize = 1 << 24;
/// Bytes of source text, a header counting each time that it is read.
pub const SOURCE_BYTES: u32 = 1 << 30;
/// Bytes in one object.
pub const OBJECT_SIZE: u64 = (1 << 61) - 1;
/// Bytes in one object up to its last explicitly initialized one.
pub const INITIALIZED_SIZE: u64 = 1 << 30;
/// Elements that the range designators of one initializer may cover.
pub const RANGE_ELEMENTS: u64 = 1 << 24;
