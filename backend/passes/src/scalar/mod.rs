//! Function passes.

mod crowded_joins;
pub mod dce;
pub mod dot_cfg;
pub mod dse;
pub mod gvn;
pub mod if_convert;
pub mod jump_threading;
pub mod libcalls;
mod load_forwarding;
pub mod lower_hints;
pub mod math;
mod partition;
mod range_tests;
pub(crate) mod reports;
pub mod restore_offsets;
pub mod sccp;
pub mod simplifycfg;
pub mod sink;
pub mod sroa;
pub mod tail_calls;
mod unread_blocks;
