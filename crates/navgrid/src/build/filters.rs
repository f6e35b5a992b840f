//! Which filters a grid keeps graphs for.

use super::grid::Grid;
use crate::{error::InputError, settings::filter::NavFilter};

impl Grid {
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
