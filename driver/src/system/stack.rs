//! Runs the work on a stack that is far larger than the one that a process starts with.
//!
//! A thread could have such a stack, but starting and joining one is a good part of the time that a small file takes.

// No safe interface leaves the stack's size to its caller and reports a failure.
#![allow(unsafe_code)]

use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// At its low end, so that an overflow faults.
const GUARD_SIZE: usize = 1 << 16;

/// Gives nothing if `work` panics. The stack stays mapped, since the process is about to end.
pub fn run_on_new<R>(size: usize, work: impl FnOnce() -> R) -> std::io::Result<Option<R>> {
    let flags = MapFlags::PRIVATE | MapFlags::NORESERVE | MapFlags::STACK;
    // SAFETY: the mapping is fresh and aligned to a page, and nothing else uses it. No panic leaves the new stack.
    unsafe {
        let base = mm::mmap_anonymous(std::ptr::null_mut(), size, ProtFlags::READ | ProtFlags::WRITE, flags)?;
        mm::mprotect(base, GUARD_SIZE, MprotectFlags::empty())?;
        Ok(psm::on_stack(base.cast(), size, || catch_unwind(AssertUnwindSafe(work)).ok()))
    }
}
