//! Small blocks. Each thread has a list of the free ones of each size, and cuts new ones from a slab.
//!
//! A block goes on the list of the thread that frees it. A thread keeps one full list of each size in reserve. It leaves any more
//! for others to take, and all when it ends.

use super::heaps;
use std::alloc::Layout;
use std::cell::Cell;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// Sizes and addresses are multiples of this.
const STEP: usize = size_of::<FreeBlock>();
pub const LARGEST: usize = 1024;
const CLASSES: usize = LARGEST / STEP + 1;
const SLAB_SIZE: usize = 32 << 10;
/// New blocks of one size lie side by side in runs of so many bytes, since walks over the IR read them in turn.
const RUN_SIZE: usize = FULL_LENGTH * STEP;
const FULL_LENGTH: usize = 128;

struct FreeBlock {
    next: *mut FreeBlock,
    /// In the first block of a list that was left.
    next_list: *mut FreeBlock,
}

struct List {
    first: Cell<*mut FreeBlock>,
    /// Too high for a list that was left by a thread that ended, which only makes it count as full sooner.
    length: Cell<usize>,
}

struct Stock {
    lists: [List; CLASSES],
    reserves: [Cell<*mut FreeBlock>; CLASSES],
    slab: Cell<*mut u8>,
    slab_left: Cell<usize>,
}

/// Apart from the stock, since reaching a thread-local that has a destructor takes a test.
struct LeavesListsAtExit;

thread_local! {
    static STOCK: Stock = const {
        Stock {
            lists: [const { List { first: Cell::new(ptr::null_mut()), length: Cell::new(0) } }; CLASSES],
            reserves: [const { Cell::new(ptr::null_mut()) }; CLASSES],
            slab: Cell::new(ptr::null_mut()),
            slab_left: Cell::new(0),
        }
    };
    static AT_EXIT: LeavesListsAtExit = const { LeavesListsAtExit };
}

/// A stack of lists for each class. They change only under the lock, but can be seen to be empty without it.
static LEFT_LISTS: [AtomicPtr<FreeBlock>; CLASSES] = [const { AtomicPtr::new(ptr::null_mut()) }; CLASSES];
static LOCK: Mutex<()> = Mutex::new(());

#[inline]
pub fn takes(layout: Layout) -> bool {
    layout.size() <= LARGEST && layout.align() <= STEP
}

#[inline]
pub fn class(size: usize) -> usize {
    size.div_ceil(STEP)
}

/// Gives null if it fails. The size is not zero.
#[inline]
pub fn allocate(size: usize) -> *mut u8 {
    STOCK.with(|stock| stock.lists[class(size)].pop().unwrap_or_else(|| stock.restock(class(size))))
}

/// # Safety
/// The block is from here, with a size of this class, and is not used again.
#[inline]
pub unsafe fn free(block: *mut u8, size: usize) {
    STOCK.with(|stock| {
        let list = &stock.lists[class(size)];
        unsafe { list.push(block) };
        if list.length.get() >= FULL_LENGTH {
            stock.put_in_reserve(class(size));
        }
    });
}

impl List {
    /// # Safety
    /// The block is of the list's class, and nothing else uses it.
    #[inline]
    unsafe fn push(&self, block: *mut u8) {
        let block = block.cast::<FreeBlock>();
        unsafe { (&raw mut (*block).next).write(self.first.replace(block)) };
        self.length.set(self.length.get() + 1);
    }

    #[inline]
    fn pop(&self) -> Option<*mut u8> {
        let block = ptr::NonNull::new(self.first.get())?.as_ptr();
        // SAFETY: the blocks of a thread's list are its own, and `push` has linked them.
        self.first.set(unsafe { (*block).next });
        self.length.set(self.length.get() - 1);
        Some(block.cast())
    }
}

impl Stock {
    /// Allocates a block of a class whose list is empty.
    #[inline(never)]
    fn restock(&self, class: usize) -> *mut u8 {
        let (list, reserve) = (&self.lists[class], self.reserves[class].replace(ptr::null_mut()));
        let is_one_left = reserve.is_null() && !LEFT_LISTS[class].load(Relaxed).is_null();
        list.first.set(if is_one_left { take_left_list(class) } else { reserve });
        list.length.set(if list.first.get().is_null() { 0 } else { FULL_LENGTH });
        if let Some(block) = list.pop() {
            return block;
        }
        let size = class * STEP;
        if self.slab_left.get() < size && !self.take_slab() {
            return ptr::null_mut();
        }
        let count = RUN_SIZE.min(self.slab_left.get()) / size;
        self.slab_left.set(self.slab_left.get() - count * size);
        let run = self.slab.replace(self.slab.get().wrapping_add(count * size));
        for index in (1..count).rev() {
            // SAFETY: the run is a part of this thread's slab that has not been given out.
            unsafe { list.push(run.add(index * size)) };
        }
        run
    }

    #[cold]
    fn take_slab(&self) -> bool {
        _ = AT_EXIT.try_with(|_| ());
        let slab = Layout::from_size_align(SLAB_SIZE, STEP).map_or(ptr::null_mut(), heaps::allocate);
        self.slab.set(slab);
        self.slab_left.set(if slab.is_null() { 0 } else { SLAB_SIZE });
        !slab.is_null()
    }

    #[cold]
    fn put_in_reserve(&self, class: usize) {
        let list = &self.lists[class];
        list.length.set(0);
        leave(self.reserves[class].replace(list.first.replace(ptr::null_mut())), class);
    }
}

/// The list, which may be empty, must be this thread's.
fn leave(first: *mut FreeBlock, class: usize) {
    if !first.is_null() {
        let _guard = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the block is this thread's until the lock is released.
        unsafe { (&raw mut (*first).next_list).write(LEFT_LISTS[class].swap(first, Relaxed)) };
    }
}

/// Gives null if another thread was quicker.
#[cold]
fn take_left_list(class: usize) -> *mut FreeBlock {
    _ = AT_EXIT.try_with(|_| ());
    let _guard = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
    let first = LEFT_LISTS[class].load(Relaxed);
    if !first.is_null() {
        // SAFETY: `leave` has linked it, under the lock.
        LEFT_LISTS[class].store(unsafe { (*first).next_list }, Relaxed);
    }
    first
}

impl Drop for LeavesListsAtExit {
    fn drop(&mut self) {
        STOCK.with(|stock| {
            for (class, (list, reserve)) in stock.lists.iter().zip(&stock.reserves).enumerate() {
                leave(list.first.replace(ptr::null_mut()), class);
                leave(reserve.replace(ptr::null_mut()), class);
            }
        });
    }
}
