//! What every part of the compiler may use, and none of it particular to a language or a machine.

mod entity;
mod error;
pub mod fault;
pub mod parallel;
mod place;
mod short_list;
pub mod timing;

pub use entity::{Entity, EntityVec};
pub use error::{Error, ErrorKind, Result};
pub use place::Place;
pub use short_list::ShortList;
