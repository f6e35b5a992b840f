//! Time and memory.

use std::{alloc::System, hint::black_box, time::Instant};

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Runs `work`, and returns its result with the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (black_box(work()), start.elapsed().as_secs_f64())
}

/// The least seconds of several rounds: at least two, and as many as fit in half a second.
pub fn best_time<T>(mut work: impl FnMut() -> T) -> f64 {
    let (start, mut best) = (Instant::now(), timed(&mut work).1);
    loop {
        best = best.min(timed(&mut work).1);
        if start.elapsed().as_secs_f64() > 0.5 {
            return best;
        }
    }
}

/// The least seconds of each piece of work. They take turns, so that a slow spell of the machine
/// falls on all alike.
pub fn best_times<const N: usize>(mut works: [&mut dyn FnMut(); N]) -> [f64; N] {
    const ROUNDS: usize = 15;
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (work, best) in works.iter_mut().zip(&mut best) {
            *best = best.min(timed(work).1);
        }
    }
    best
}

/// The seconds that `answer` takes for one of the queries, on average.
pub fn time_each<Q: Copy, T>(queries: &[Q], mut answer: impl FnMut(Q) -> T) -> f64 {
    best_time(|| queries.iter().for_each(|query| drop(black_box(answer(*query)))))
        / queries.len() as f64
}

pub fn heap_bytes() -> usize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

/// What `make` returns, and the bytes of heap that this holds.
pub fn weighed<T>(make: impl FnOnce() -> T) -> (T, f64) {
    let before = heap_bytes();
    (make(), heap_bytes() as f64 - before as f64)
}

pub fn allocations() -> usize {
    let stats = ALLOCATOR.stats();
    stats.allocations + stats.reallocations
}

pub fn geomean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

pub fn least(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}
