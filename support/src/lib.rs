//! What every part of the compiler may use, and none of it particular to a language or a machine.

mod entity;
pub mod fault;
pub mod parallel;
mod place;
mod short_list;
pub mod timing;

pub use entity::{Entity, EntityVec};
pub use place::Place;
pub use short_list::ShortList;
