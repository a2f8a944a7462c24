//! Questions that passes ask about instructions and values.

mod alias;
mod bits;
mod effects;
mod library;
mod range;
mod reach;

pub use alias::*;
pub use bits::*;
pub use effects::*;
pub use library::*;
pub use range::*;
pub use reach::*;
