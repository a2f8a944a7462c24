//! The allocator, which sends each block by its size to `small`, `heaps` or `mappings`.
//!
//! The kernel must clear each huge page that is touched, and for a small file that is a tenth of all the time. mimalloc
//! spreads a hello world over four of them; this keeps it in one.

// No safe interface exists for an allocator.
#![allow(unsafe_code)]

mod heaps;
mod mappings;
mod small;
#[cfg(test)]
mod tests;

use std::alloc::{GlobalAlloc, Layout};
use std::ptr;

pub struct Allocator;

#[derive(Clone, Copy)]
enum Home {
    Small,
    Heap,
    Mapping,
}

#[inline]
fn home(layout: Layout) -> Home {
    if small::takes(layout) {
        Home::Small
    } else if mappings::takes(layout) {
        Home::Mapping
    } else {
        Home::Heap
    }
}

// These two keep the rarer work out of the thousands of places that allocate.

#[inline(never)]
fn allocate_large(layout: Layout) -> *mut u8 {
    if mappings::takes(layout) { mappings::allocate(layout.size()) } else { heaps::allocate(layout) }
}

/// # Safety
/// As for `GlobalAlloc::dealloc`, and the block is not small.
#[inline(never)]
unsafe fn free_large(block: *mut u8, layout: Layout) {
    unsafe { if mappings::takes(layout) { mappings::free(block, layout.size()) } else { heaps::free(block, layout) } }
}

// SAFETY: callers pass the layout that a block has, so `home` always finds the part that made it. A block is resized in
// place only within its part. A failure gives null and leaves the old block alone.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if small::takes(layout) { small::allocate(layout.size()) } else { allocate_large(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() && !mappings::takes(layout) {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { if small::takes(layout) { small::free(block, layout.size()) } else { free_large(block, layout) } }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (home(old), home(new)) {
                (Home::Small, Home::Small) if small::class(old.size()) == small::class(size) => return block,
                (Home::Heap, Home::Heap) if heaps::resize_in_place(block, old, size) => return block,
                (Home::Mapping, Home::Mapping) => return mappings::resize(block, old.size(), size),
                _ => {}
            }
            let moved = self.alloc(new);
            if !moved.is_null() {
                ptr::copy_nonoverlapping(block, moved, size.min(old.size()));
                self.dealloc(block, old);
            }
            moved
        }
    }
}
