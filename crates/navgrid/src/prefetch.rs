/// Asks the processor for all of a value, ahead of its use. A large crowd mostly waits for memory.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    const LINE: usize = 64;
    let start = std::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of::<T>()).step_by(LINE).chain([size_of::<T>().saturating_sub(1)]) {
        branches::prefetch_read_data::<_, 0>(start.wrapping_add(offset));
    }
}

/// The same for its first hundred bytes or so.
#[inline(always)]
pub fn prefetch_start<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    for offset in [0, 56, 112] {
        branches::prefetch_read_data::<_, 0>(start.wrapping_add(offset));
    }
}
