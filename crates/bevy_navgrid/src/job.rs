//! Runs the same future on the task pool or inside the frame.

use std::{
    pin::Pin,
    task::{Context, Poll, Waker},
};

use bevy::{
    platform::cell::SyncCell,
    tasks::{AsyncComputeTaskPool, Task, TaskPool, futures::check_ready},
};

pub(crate) fn pool() -> &'static AsyncComputeTaskPool {
    AsyncComputeTaskPool::get_or_init(TaskPool::default)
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
