//! Blocks of middle size, from talc, which packs them tightly, joins free neighbours and grows them in place.
//!
//! A thread gets the first heap that fewest others have, so a lock is seldom fought over. Freed memory is kept: it is soon wanted again, and
//! giving it back would break up the huge pages that it lies in.

use super::mappings::{self, HUGE_PAGE};
use std::alloc::Layout;
use std::ptr::{self, NonNull};
use std::sync::{Mutex, MutexGuard, PoisonError};
use talc::DefaultBinning;
use talc::base::{Talc, binning::Binning};
use talc::source::Source;

/// A heap's memory comes in regions of this size and alignment. Each starts with its heap's number.
const REGION: usize = 4 * mappings::SMALLEST;
const COUNT: usize = 32;

type Heap = Talc<Regions, DefaultBinning>;

/// No two share a line of the cache.
#[repr(align(128))]
struct Locked(Mutex<Heap>);

static HEAPS: [Locked; COUNT] =
    [const { Locked(Mutex::new(Talc::new(Regions { heap_number: 0, end: ptr::null_mut() }))) }; COUNT];

#[derive(Debug)]
struct Regions {
    heap_number: usize,
    /// Of the part of the latest region that the heap has. talc writes there, so it gets one huge page at a time.
    end: *mut u8,
}

// SAFETY: the pointer is to memory that only its heap uses.
unsafe impl Send for Regions {}

// SAFETY: it allocates nothing, and hands over only memory that it has mapped and that the heap does not have yet.
unsafe impl Source for Regions {
    fn acquire<B: Binning>(heap: &mut Talc<Self, B>, layout: Layout) -> Result<(), ()> {
        // Only a vast alignment brings such a block here, and no number of regions would hold it.
        if layout.size() + layout.align() > REGION / 2 {
            return Err(());
        }
        let end = match NonNull::new(heap.source.end).filter(|end| !end.addr().get().is_multiple_of(REGION)) {
            Some(end) => unsafe { heap.extend(end, end.add(HUGE_PAGE).as_ptr()) },
            None => unsafe {
                let region = NonNull::new(mappings::allocate_aligned(REGION)).ok_or(())?.cast::<usize>();
                region.write(heap.source.heap_number);
                heap.claim(region.add(1).cast().as_ptr(), HUGE_PAGE - size_of::<usize>()).ok_or(())?
            },
        };
        heap.source.end = end.as_ptr();
        Ok(())
    }
}

fn lock(number: usize) -> MutexGuard<'static, Heap> {
    HEAPS[number].0.lock().unwrap_or_else(PoisonError::into_inner)
}

/// # Safety
/// The block is from here.
unsafe fn lock_owner(block: *mut u8) -> MutexGuard<'static, Heap> {
    lock(unsafe { block.map_addr(|address| address - address % REGION).cast::<usize>().read() })
}

/// A thread's use of the heap with this number.
struct Lease(usize);

/// How many threads use each heap.
static USERS: Mutex<[usize; COUNT]> = Mutex::new([0; COUNT]);

impl Lease {
    fn new() -> Self {
        let mut users = USERS.lock().unwrap_or_else(PoisonError::into_inner);
        let number = (0..COUNT).min_by_key(|&number| users[number]).unwrap_or_default();
        users[number] += 1;
        Self(number)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        USERS.lock().unwrap_or_else(PoisonError::into_inner)[self.0] -= 1;
    }
}

/// Gives null if it fails. The size is not zero.
pub fn allocate(layout: Layout) -> *mut u8 {
    thread_local!(static LEASE: Lease = Lease::new());
    // A thread that is ending may have lost its lease.
    let number = LEASE.try_with(|lease| lease.0).unwrap_or_default();
    let mut heap = lock(number);
    heap.source.heap_number = number;
    // SAFETY: talc asks only for a size that is not zero.
    unsafe { heap.allocate(layout) }.map_or(ptr::null_mut(), NonNull::as_ptr)
}

/// # Safety
/// The block is from here, with this layout, and is not used again.
pub unsafe fn free(block: *mut u8, layout: Layout) {
    unsafe { lock_owner(block).deallocate(block, layout) }
}

/// # Safety
/// The block is from here, with this layout, and the size is not zero.
pub unsafe fn resize_in_place(block: *mut u8, layout: Layout, size: usize) -> bool {
    unsafe { lock_owner(block).try_realloc_in_place(block, layout, size) }
}
