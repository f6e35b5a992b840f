//! Questions that are answered by walking distance.

use std::{fmt, sync::Arc};

use glam::Vec3;

use super::{
    field::{DistanceField, Sheet, Spot},
    view::GridView,
};
use crate::{
    error::{InputError, PathError},
    search::{
        flood::{Flood, Flow},
        goal_list::MOST_GOALS,
    },
};

/// A [`DistanceField`] in the making, for whoever spreads the work over frames. It borrows nothing.
pub struct FieldSearch(Sheet);

impl fmt::Debug for FieldSearch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("FieldSearch")
            .field("cells", &self.0.flood.order.len())
            .finish_non_exhaustive()
    }
}

impl FieldSearch {
    /// Adds up to so many cells, and says whether the field is complete.
    pub fn advance(&mut self, cells: u32) -> bool {
        self.0.flood.spread(&self.0.grid.graphs[self.0.profile], cells)
    }

    /// Does whatever is left.
    pub fn finish(mut self) -> DistanceField {
        while !self.advance(u32::MAX) {}
        DistanceField(Arc::new(self.0))
    }
}

impl Spot {
    /// A score from 0 to 1 that depends only on the spot's cell and the seed. The best is then any
    /// spot, each as likely as another.
    pub fn random_score(&self, seed: u64) -> f32 {
        let (z, x, layer) = self.cell.0.rank();
        let mix = |state: u64, part: u32| fastrand::Rng::with_seed(state ^ u64::from(part)).u64(..);
        fastrand::Rng::with_seed([z as u32, x as u32, layer].into_iter().fold(mix(seed, 0), mix))
            .f32()
    }

    /// The spot with the highest score, and the first of equals. `None` and NaN rule a spot out.
    pub fn best_of<S: Into<Option<f32>>>(
        spots: impl IntoIterator<Item = Self>,
        mut score: impl FnMut(Self) -> S,
    ) -> Option<(Self, f32)> {
        let scored = spots
            .into_iter()
            .filter_map(|spot| Some((spot, score(spot).into().filter(|score| !score.is_nan())?)));
        scored.reduce(|best, next| if next.1 > best.1 { next } else { best })
    }
}

impl GridView<'_> {
    fn begin(&self, sources: &[Vec3], max_cost: f32, flow: Flow) -> Result<FieldSearch, PathError> {
        InputError::check_range("max_cost", max_cost, 0.0, f32::INFINITY)?;
        let view = &self.inner;
        let mut flood = Flood::new(flow, max_cost / self.cell_size());
        let sources = self.projection.to_grid(sources.to_vec());
        let floors: Vec<_> =
            sources.iter().map(|source| view.snap(*source).map(|floor| floor.cell)).collect();
        (0..).zip(&floors).for_each(|(index, floor)| {
            floor.iter().for_each(|floor| flood.add_source(*floor, index))
        });
        if flood.pages.is_empty() {
            return Err(if flow == Flow::ToSources {
                PathError::InvalidGoal
            } else {
                PathError::InvalidStart
            });
        }
        let sources = sources
            .iter()
            .zip(floors)
            .map(|(point, floor)| (*point, floor.map(|floor| floor.key())));
        Ok(FieldSearch(Sheet {
            grid: view.detached(),
            profile: view.index,
            sources: sources.collect(),
            flood,
            max_cost,
            projection: self.projection.clone(),
        }))
    }

    /// The cost of walking to the nearest of `sources` from every floor, as far as `max_cost` metres
    /// of plain ground. That may be infinite. The work follows the floors that it covers.
    ///
    /// A source with no floor near it is passed over. If none has one, that is an `InvalidGoal`.
    pub fn distance_field(
        &self,
        sources: &[Vec3],
        max_cost: f32,
    ) -> Result<DistanceField, PathError> {
        self.begin_field_to(sources, max_cost).map(FieldSearch::finish)
    }

    /// Starts a [`distance_field`](Self::distance_field).
    pub fn begin_field_to(
        &self,
        sources: &[Vec3],
        max_cost: f32,
    ) -> Result<FieldSearch, PathError> {
        if !(1..=MOST_GOALS).contains(&sources.len()) {
            let problem =
                format!("has {} entries, but must have from 1 to {MOST_GOALS}", sources.len());
            return Err(InputError::new("sources", problem).into());
        }
        if let Some(index) = sources.iter().position(|source| !source.is_finite()) {
            InputError::check_point(&format!("sources[{index}]"), sources[index])?;
        }
        self.begin(sources, max_cost, Flow::ToSources)
    }

    /// Starts a field of the cost of walking *from* a point, which differs where links lead one way.
    pub fn begin_field_from(&self, start: Vec3, max_cost: f32) -> Result<FieldSearch, PathError> {
        InputError::check_point("start", start)?;
        self.begin(&[start], max_cost, Flow::FromSources)
    }

    /// Of the floors that can be walked to for `max_cost` or less, the one with the highest score, and
    /// the nearest of equals. A score of `None` or NaN rules a floor out.
    pub fn best_spot<S: Into<Option<f32>>>(
        &self,
        start: Vec3,
        max_cost: f32,
        score: impl FnMut(Spot) -> S,
    ) -> Result<Option<Spot>, PathError> {
        let field = self.begin_field_from(start, max_cost)?.finish();
        Ok(Spot::best_of(field.cells(), score).map(|best| best.0))
    }

    /// A cell's centre that can be walked to for `max_cost` or less. Every such cell is as likely as
    /// any other, and the same seed gives the same point.
    pub fn random_point_by_walk(
        &self,
        start: Vec3,
        max_cost: f32,
        seed: u64,
    ) -> Result<Vec3, PathError> {
        let spot = self.best_spot(start, max_cost, |spot| spot.random_score(seed))?;
        spot.map(|spot| spot.position).ok_or(PathError::InvalidStart)
    }
}
