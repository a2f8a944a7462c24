unsafe extern "C" {
    fn sum(numbers: *const i32, count: usize) -> i32;
    safe fn scale(number: i32) -> i32;
}

fn main() {
    // SAFETY: the array has two elements.
    println!("{}", scale(unsafe { sum([40, 2].as_ptr(), 2) }));
}
