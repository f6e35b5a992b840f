use bevy::{
    ecs::{
        batching::BatchingStrategy,
        query::{IterQueryData, QueryItem},
    },
    prelude::*,
    tasks::ComputeTaskPool,
};

use crate::turns::visit_each;

/// Fewer agents than this are done sooner than another thread could be woken.
const WORTH_THREADS: usize = 2048;

/// Does the same to every agent, on all threads if there are many.
#[inline]
pub fn for_each_agent<'s, D: IterQueryData>(
    agents: &mut Query<'_, 's, D>,
    work: impl for<'w> Fn(QueryItem<'w, 's, D>) + Send + Sync + Clone,
) {
    if agents.count() < WORTH_THREADS
        || ComputeTaskPool::try_get().is_none_or(|pool| pool.thread_num() < 2)
    {
        visit_each(agents.iter_mut(), work);
    } else {
        // One thread starts later than another, so each takes several small shares.
        let shares =
            BatchingStrategy::new().batches_per_thread(4).min_batch_size(WORTH_THREADS / 8);
        agents.par_iter_mut().batching_strategy(shares).for_each(work);
    }
}
