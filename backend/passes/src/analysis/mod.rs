//! Questions that passes ask about instructions and values.

mod alias;
mod bits;
mod effects;
mod induction;
mod intervals;
mod library;
mod object_size;
mod range;
mod reach;

pub use alias::*;
pub use bits::*;
pub use effects::*;
pub use induction::*;
pub use intervals::{Interval, Intervals};
pub use library::*;
pub use object_size::*;
pub use range::*;
pub use reach::*;
