//! The allocator: mimalloc, except for blocks of many megabytes, each of which is a mapping of its own.
//!
//! mimalloc grows a block by copying it, and keeps the old one. For a generated file that was two fifths of all the
//! memory touched. The kernel grows a mapping without touching it.

// No safe interface exists for an allocator.
#![allow(unsafe_code)]

use rustix::mm::{self, Advice, MapFlags, MremapFlags, ProtFlags};
use std::alloc::{GlobalAlloc, Layout};
use std::ffi::{c_int, c_long};
use std::ptr;

const PAGE: usize = 4096;
const HUGE_PAGE: usize = 2 << 20;
/// Below this, reusing a freed block saves more than growing without a copy does.
const SMALLEST_MAPPING: usize = 8 << 20;

/// `mi_option_purge_delay`.
const PURGE_DELAY: c_int = 15;

#[link(name = "tuned_mimalloc", kind = "static")]
unsafe extern "C" {
    fn mi_option_set(option: c_int, value: c_long);
    fn mi_malloc(size: usize) -> *mut u8;
    fn mi_malloc_aligned(size: usize, alignment: usize) -> *mut u8;
    fn mi_zalloc_aligned(size: usize, alignment: usize) -> *mut u8;
    fn mi_zalloc(size: usize) -> *mut u8;
    fn mi_free(block: *mut u8);
}

pub struct Allocator;

/// Freed memory is soon wanted again, and giving it back would break up the huge pages that it lies in.
pub fn keep_freed_memory() {
    // SAFETY: it only stores a number, and `main` calls this before there is a second thread.
    unsafe { mi_option_set(PURGE_DELAY, -1) }
}

/// Whether any block of this size has the alignment, as C's `malloc` promises. mimalloc's functions that take one are slower.
#[inline]
fn is_aligned_anyway(layout: Layout) -> bool {
    layout.align() <= 8 || (layout.align() == 16 && layout.size() >= 16)
}

/// The length of the mapping that a block has, unless it is mimalloc's.
#[inline]
fn mapped_length(size: usize, alignment: usize) -> Option<usize> {
    (size >= SMALLEST_MAPPING && alignment <= PAGE).then(|| size.next_multiple_of(HUGE_PAGE))
}

/// Fresh zeroed memory, or null.
#[cold]
fn map(length: usize) -> *mut u8 {
    let protection = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: a mapping at an address of the kernel's choice overlaps nothing, and the advice changes no contents.
    unsafe {
        let block = mm::mmap_anonymous(ptr::null_mut(), length, protection, MapFlags::PRIVATE);
        block.inspect(|&block| _ = mm::madvise(block, length, Advice::LinuxHugepage)).unwrap_or_default().cast()
    }
}

// SAFETY: callers pass the layout that a block was made with, so `mapped_length` always finds the allocator that made
// it, and a mapping's whole length. A mapping is aligned to a page. A failure gives null and leaves the old block alone.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match mapped_length(layout.size(), layout.align()) {
            Some(length) => map(length),
            None if is_aligned_anyway(layout) => unsafe { mi_malloc(layout.size()) },
            None => unsafe { mi_malloc_aligned(layout.size(), layout.align()) },
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        match mapped_length(layout.size(), layout.align()) {
            Some(length) => map(length),
            None if is_aligned_anyway(layout) => unsafe { mi_zalloc(layout.size()) },
            None => unsafe { mi_zalloc_aligned(layout.size(), layout.align()) },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match mapped_length(layout.size(), layout.align()) {
            Some(length) => _ = unsafe { mm::munmap(block.cast(), length) },
            None => unsafe { mi_free(block) },
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(|size| mapped_length(size, layout.align())) {
            [Some(old), Some(new)] => unsafe {
                mm::mremap(block.cast(), old, new, MremapFlags::MAYMOVE).unwrap_or_default().cast()
            },
            // mimalloc would look up the block's size, only to find that it must copy.
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    ptr::copy_nonoverlapping(block, moved, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
