use super::{Allocator, mappings, small};
use std::alloc::{GlobalAlloc, Layout};
use std::collections::HashSet;
use std::sync::Mutex;

/// A block that is filled with one byte.
struct Block {
    address: *mut u8,
    layout: Layout,
    fill: u8,
}

unsafe impl Send for Block {}

impl Block {
    fn new(layout: Layout, fill: u8, is_zeroed: bool) -> Self {
        let address = unsafe { if is_zeroed { Allocator.alloc_zeroed(layout) } else { Allocator.alloc(layout) } };
        let mut block = Self { address, layout, fill: 0 };
        block.check(if is_zeroed { layout.size() } else { 0 });
        block.refill(fill);
        block
    }

    fn check(&self, length: usize) {
        assert!(!self.address.is_null() && self.address.addr().is_multiple_of(self.layout.align()));
        assert!(unsafe { std::slice::from_raw_parts(self.address, length) } == vec![self.fill; length]);
    }

    fn refill(&mut self, fill: u8) {
        self.fill = fill;
        unsafe { self.address.write_bytes(fill, self.layout.size()) };
    }

    fn resize(&mut self, size: usize, fill: u8) {
        self.address = unsafe { Allocator.realloc(self.address, self.layout, size) };
        self.check(size.min(self.layout.size()));
        self.layout = Layout::from_size_align(size, self.layout.align()).unwrap();
        self.refill(fill);
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.check(self.layout.size());
        unsafe { Allocator.dealloc(self.address, self.layout) };
    }
}

#[test]
fn blocks_keep_their_contents_while_threads_make_resize_and_free_each_others() {
    let blocks = Vec::from_iter((0..3000).map(|_| Mutex::new(None::<Block>)));
    let work = |seed: u64| {
        for step in 0..4000_u64 {
            let random = |draw: u8| xxhash_rust::xxh3::xxh3_64_with_seed(&[draw], seed << 32 | step) as usize;
            let size = match random(0) % 4000 {
                0 => mappings::SMALLEST - 2 + random(1) % 4,
                1 => 1 + random(1) % (2 * mappings::SMALLEST),
                2..400 => 1 + random(1) % 100_000,
                400..800 => small::LARGEST - 20 + random(1) % 40,
                _ => 1 + random(1) % 200,
            };
            let alignment = 1 << (random(2) % if random(3) % 10 == 0 { 15 } else { 5 });
            let (layout, fill) = (Layout::from_size_align(size, alignment).unwrap(), random(4) as u8);
            match (&mut *blocks[random(5) % blocks.len()].lock().unwrap(), random(6) % 3) {
                (Some(block), 0) => block.resize(size, fill),
                (place, choice) => *place = Some(Block::new(layout, fill, choice == 1)),
            }
        }
    };
    for (first, count) in [(0, 2), (2, 4), (6, 34)] {
        std::thread::scope(|scope| (first..first + count).for_each(|seed| _ = scope.spawn(move || work(seed))));
    }
}

#[test]
fn a_heap_grows_past_one_region_and_a_mapping_keeps_its_contents_as_it_grows() {
    let layout = Layout::from_size_align(mappings::SMALLEST - 1, 8).unwrap();
    let mut blocks = Vec::from_iter((1..=10).map(|fill| Block::new(layout, fill, false)));
    for (times, fill) in [(1, 20), (5, 21), (2, 22)] {
        blocks[0].resize(times * mappings::SMALLEST, fill);
    }
}

#[test]
fn what_cannot_be_had_is_null() {
    for (size, alignment) in [(1 << 60, 8), (1 << 30, 1 << 20), (8, 1 << 40)] {
        assert!(unsafe { Allocator.alloc(Layout::from_size_align(size, alignment).unwrap()) }.is_null());
    }
}

/// How many addresses it takes to make so many small blocks, fifty times over.
fn addresses_used(size: usize, count: usize, free: impl Fn(Vec<Block>)) -> usize {
    let (layout, mut seen) = (Layout::from_size_align(size, 8).unwrap(), HashSet::new());
    for _ in 0..50 {
        let blocks = Vec::from_iter((0..count).map(|_| Block::new(layout, 1, false)));
        seen.extend(blocks.iter().map(|block| block.address));
        free(blocks);
    }
    seen.len()
}

#[test]
fn small_blocks_come_back_from_a_thread_that_only_frees() {
    let ((to_freer, jobs), (to_maker, done)) = (std::sync::mpsc::channel(), std::sync::mpsc::channel());
    std::thread::spawn(move || jobs.into_iter().map(drop::<Vec<Block>>).for_each(|()| to_maker.send(()).unwrap()));
    let free = |blocks| {
        to_freer.send(blocks).unwrap();
        done.recv().unwrap();
    };
    assert!(addresses_used(700, 1000, free) < 5000);
}

#[test]
fn small_blocks_come_back_from_threads_that_end() {
    let free = |blocks| std::thread::spawn(move || drop((blocks, std::hint::black_box(vec![0_u8; 8])))).join().unwrap();
    assert!(addresses_used(800, 100, free) < 1000);
}
