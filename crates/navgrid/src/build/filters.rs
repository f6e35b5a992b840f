//! Which filters a grid keeps graphs for.

use std::sync::Arc;

use super::grid::Grid;
use crate::{error::InputError, settings::filter::NavFilter};

impl Grid {
    /// This grid, for peers that must agree though each has asked about other filters.
    ///
    /// For it and all that are edited from it, the filters in use have no bearing on revisions, on
    /// the boxes of an [`Update`](crate::Update), on the steps of its work or on what a walker does.
    /// In return a filter's graph is made wherever it is first needed, and a field with a filter goes
    /// stale with any change. It starts with no filter's graph, which is also the way to free those.
    #[must_use]
    pub fn repeatable(mut self) -> Self {
        let mut variants = self.0.variants.successor();
        variants.are_hidden = true;
        Arc::make_mut(&mut self.0).variants = Arc::new(variants);
        self
    }

    /// Whether it was made [repeatable](Self::repeatable), or edited from one that was.
    pub fn is_repeatable(&self) -> bool {
        self.0.variants.are_hidden
    }

    /// Counts a filter as in use for the named profile, or the first, and does no work now. The
    /// next edit makes its graph, even if that is an empty edit.
    pub fn keep_filter(&self, profile: Option<&str>, filter: &NavFilter) -> Result<(), InputError> {
        let profile = profile.map_or(Ok(0), |name| self.settings().profile_index(name))?;
        if !filter.is_empty() {
            self.0.variants.keep(self.settings(), profile, filter)?;
        }
        Ok(())
    }

    /// The filters in use, each with its profile's name. Every edit brings them all up to date.
    pub fn live_filters(&self) -> impl Iterator<Item = (&str, NavFilter)> {
        let (profiles, live) = (&self.settings().profiles, self.0.variants.live(self.settings()));
        live.into_iter().map(|live| (profiles[live.profile].name.as_str(), live.filter))
    }

    /// Forgets the filters that were not used since the last call, and returns how many. That makes
    /// room under [`NavFilter::MAX_LIVE`] at once, and the next edit frees their memory.
    ///
    /// It holds for all the grids that were edited from one another.
    pub fn forget_unused_filters(&self) -> usize {
        self.0.variants.forget_unused()
    }
}
