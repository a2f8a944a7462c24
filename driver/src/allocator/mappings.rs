//! Blocks of many megabytes. Each is a mapping of its own, which starts as zeros and which the kernel grows without a copy.

use rustix::mm::{self, Advice, MapFlags, MremapFlags, ProtFlags};
use std::alloc::Layout;
use std::ptr;

const PAGE: usize = 4096;
pub const HUGE_PAGE: usize = 2 << 20;
/// Below this, reusing a freed block saves more than growing without a copy does.
pub const SMALLEST: usize = 8 << 20;

#[inline]
pub fn takes(layout: Layout) -> bool {
    layout.size() >= SMALLEST && layout.align() <= PAGE
}

fn length(size: usize) -> usize {
    size.next_multiple_of(HUGE_PAGE)
}

/// Gives null if it fails.
#[cold]
pub fn allocate(size: usize) -> *mut u8 {
    let (length, protection) = (length(size), ProtFlags::READ | ProtFlags::WRITE);
    // SAFETY: a mapping at an address of the kernel's choice overlaps nothing, and the advice changes no contents.
    unsafe {
        let block = mm::mmap_anonymous(ptr::null_mut(), length, protection, MapFlags::PRIVATE);
        block.inspect(|&block| _ = mm::madvise(block, length, Advice::LinuxHugepage)).unwrap_or_default().cast()
    }
}

/// As `allocate`, at a multiple of the size, which is a power of two and at least a huge page.
pub fn allocate_aligned(size: usize) -> *mut u8 {
    let wide = allocate(2 * size);
    if wide.is_null() {
        return wide;
    }
    let before = wide.addr().next_multiple_of(size) - wide.addr();
    // SAFETY: both ends are whole pages of the new mapping. Unmapping an empty one fails, and does nothing.
    unsafe {
        _ = mm::munmap(wide.cast(), before);
        _ = mm::munmap(wide.add(before + size).cast(), size - before);
        wide.add(before)
    }
}

/// # Safety
/// The block is from here, with this size, and is not used again.
pub unsafe fn free(block: *mut u8, size: usize) {
    _ = unsafe { mm::munmap(block.cast(), length(size)) };
}

/// # Safety
/// As for `free`, unless the result is null.
pub unsafe fn resize(block: *mut u8, old: usize, new: usize) -> *mut u8 {
    unsafe { mm::mremap(block.cast(), length(old), length(new), MremapFlags::MAYMOVE).unwrap_or_default().cast() }
}
