//! Runs the same future on the task pool or inside the frame.

use std::{
    pin::Pin,
    sync::{Arc, Mutex, PoisonError},
    task::{Context, Poll, Waker},
};

use bevy::{
    platform::cell::SyncCell,
    tasks::{AsyncComputeTaskPool, Task, TaskPool, futures::check_ready},
};

pub(crate) fn pool() -> &'static AsyncComputeTaskPool {
    AsyncComputeTaskPool::get_or_init(TaskPool::default)
}

/// Frees something large on the pool, or at once if `inline`. A grid's tiles would take part of a frame.
pub(crate) fn discard(large: impl Send + 'static, inline: bool) {
    if !inline {
        pool().spawn(async move { drop(large) }).detach();
    }
}

/// Work that yields after each small piece. Dropping it cancels it.
pub(crate) enum Job<T> {
    Pooled(Task<T>),
    Inline(SyncCell<Pin<Box<dyn Future<Output = T> + Send>>>),
}

impl<T: Send + 'static> Job<T> {
    pub fn start(inline: bool, work: impl Future<Output = T> + Send + 'static) -> Self {
        if inline {
            Self::Inline(SyncCell::new(Box::pin(work)))
        } else {
            Self::Pooled(pool().spawn(work))
        }
    }

    /// The result, if it is done. An inline job does pieces for as long as the budget lasts.
    pub fn poll(&mut self, budget: &mut u32) -> Option<T> {
        let work = match self {
            Self::Pooled(task) => return check_ready(task),
            Self::Inline(work) => work.get(),
        };
        while *budget > 0 {
            if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop()))
            {
                return Some(result);
            }
            *budget -= 1;
        }
        None
    }
}

/// A [`Job`] that can be cloned. Its work is done once, but each clone takes as many polls as the
/// original would have from there.
#[derive(Clone)]
pub(crate) struct SharedJob<T> {
    work: Arc<Mutex<SharedWork<T>>>,
    pieces: u64,
}

struct SharedWork<T> {
    job: Job<T>,
    /// How far the furthest clone has come.
    pieces: u64,
    result: Option<T>,
}

impl<T: Clone + Send + 'static> SharedJob<T> {
    pub fn start(inline: bool, work: impl Future<Output = T> + Send + 'static) -> Self {
        let work = SharedWork { job: Job::start(inline, work), pieces: 0, result: None };
        Self { work: Arc::new(Mutex::new(work)), pieces: 0 }
    }

    /// As [`Job::poll`]. Drop it once it has given its result.
    pub fn poll(&mut self, budget: &mut u32) -> Option<T> {
        let mut work = self.work.lock().unwrap_or_else(PoisonError::into_inner);
        let repeated = (work.pieces - self.pieces).min(u64::from(*budget));
        self.pieces += repeated;
        *budget -= repeated as u32;
        if *budget == 0 && matches!(work.job, Job::Inline(_)) {
            return None;
        }
        if work.result.is_none() {
            let before = *budget;
            work.result = work.job.poll(budget);
            self.pieces += u64::from(before - *budget);
            work.pieces = self.pieces;
        }
        if Arc::strong_count(&self.work) == 1 { work.result.take() } else { work.result.clone() }
    }
}

#[cfg(test)]
mod tests {
    use bevy::tasks::futures_lite::future::yield_now;

    use super::*;

    #[test]
    fn a_clone_takes_the_polls_that_its_original_had_left() {
        let polls = |job: &mut SharedJob<u32>, budget| {
            (1..).find_map(|count| Some((count, job.poll(&mut { budget })?))).unwrap()
        };
        let work = || async {
            for _ in 0..9 {
                yield_now().await;
            }
            7
        };
        for budget in 1..=10 {
            let (mut job, mut alone) =
                (SharedJob::start(true, work()), SharedJob::start(true, work()));
            assert_eq!((job.poll(&mut 3), alone.poll(&mut 3)), (None, None));
            let mut clone = job.clone();
            assert_eq!(polls(&mut job, 4), (2, 7));
            drop(job);
            assert_eq!(polls(&mut clone, budget), polls(&mut alone, budget));
        }
    }
}
