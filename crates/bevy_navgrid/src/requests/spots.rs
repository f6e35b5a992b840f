//! The best floor within a walk, found off the main thread.

use std::{fmt, sync::Arc};

use bevy::{prelude::*, tasks::futures_lite::future::yield_now};
use navgrid::{DistanceField, FieldSearch, GridView, NavFilter, PathError, Spot, setters};

use super::questions::{PIECE, Question};
use crate::{news::Reader, space::Space};

type Score = dyn Fn(Spot, &GridView) -> Option<f32> + Send + Sync;

/// Asks for the [best spot](GridView::best_spot) within a walk, which is found off the main thread.
///
/// It waits as a [`PathRequest`](crate::PathRequest) does, and ends in one [`SpotFound`] or one
/// [`SpotFailed`]. Changing it asks anew, and removing it cancels. Scenes leave it out.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// # let (mut world, here, sniper) = (World::new(), Vec3::ZERO, Vec3::ONE);
/// let cover = SpotRequest::best(here, 10.0, move |spot, view| {
///     view.raycast(sniper, spot.position + Vec3::Y).map(|_| -spot.cost)
/// });
/// world.spawn(cover).observe(|found: On<SpotFound>| info!("{:?}", found.spot));
/// ```
#[derive(Component, Reflect, Clone)]
#[reflect(opaque)]
#[non_exhaustive]
pub struct SpotRequest {
    /// Where the walk starts.
    pub start: Vec3,
    /// How far it may go, in metres of plain ground.
    pub max_cost: f32,
    /// The name of the body that walks. `None` is the first.
    pub profile: Option<String>,
    /// Its keys and costs.
    pub filter: NavFilter,
    score: Arc<Score>,
}

impl fmt::Debug for SpotRequest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SpotRequest")
            .field("start", &self.start)
            .field("max_cost", &self.max_cost)
            .finish_non_exhaustive()
    }
}

/// Numbers are compared by their bits, and scores are equal if they are the same allocation.
impl PartialEq for SpotRequest {
    fn eq(&self, other: &Self) -> bool {
        let bits = |of: &Self| of.start.extend(of.max_cost).to_array().map(f32::to_bits);
        (bits(self), self.asker()) == (bits(other), other.asker())
            && Arc::ptr_eq(&self.score, &other.score)
    }
}

impl SpotRequest {
    /// The floor with the highest score, and the nearest of equals. `None` or NaN rules one out.
    pub fn best<S: Into<Option<f32>>>(
        start: Vec3,
        max_cost: f32,
        score: impl Fn(Spot, &GridView) -> S + Send + Sync + 'static,
    ) -> Self {
        let score: Arc<Score> = Arc::new(move |spot, view| score(spot, view).into());
        Self { start, max_cost, profile: None, filter: default(), score }
    }

    /// The floor that [`random_point_by_walk`](GridView::random_point_by_walk) gives.
    pub fn random(start: Vec3, max_cost: f32, seed: u64) -> Self {
        Self::best(start, max_cost, move |spot, _| spot.random_score(seed))
    }

    setters! { with_filter(filter: NavFilter) }

    /// Sets [`profile`](field@Self::profile).
    #[must_use]
    pub fn with_profile(self, name: impl Into<String>) -> Self {
        Self { profile: Some(name.into()), ..self }
    }
}

/// The entity's [`SpotRequest`] was answered.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[reflect(opaque)]
#[non_exhaustive]
pub struct SpotFound {
    /// The entity that asked.
    pub entity: Entity,
    /// The best floor, unless the score ruled them all out.
    pub spot: Option<Spot>,
}

/// The entity's [`SpotRequest`] has no answer.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct SpotFailed {
    /// The entity that asked.
    pub entity: Entity,
    /// Why.
    pub error: PathError,
}

impl Question for SpotRequest {
    type Answer = Option<Spot>;
    const READER: Reader = Reader::Spots;

    fn asker(&self) -> (Option<&str>, &NavFilter) {
        (self.profile.as_deref(), &self.filter)
    }

    fn origins(&self) -> &[Vec3] {
        std::slice::from_ref(&self.start)
    }

    fn begin(&self, view: &GridView) -> Result<FieldSearch, PathError> {
        view.begin_field_from(self.start, self.max_cost)
    }

    async fn conclude(&self, field: DistanceField) -> Option<Spot> {
        let (view, mut spots, mut best) = (field.view(), field.cells(), None::<(Spot, f32)>);
        while spots.len() > 0 {
            let found = Spot::best_of(spots.by_ref().take(PIECE as usize), |spot| {
                (self.score)(spot, &view)
            });
            best = found.filter(|found| best.is_none_or(|best| found.1 > best.1)).or(best);
            yield_now().await;
        }
        best.map(|best| best.0)
    }

    fn deliver(
        world: &mut World,
        entity: Entity,
        _: Space,
        outcome: Result<Option<Spot>, PathError>,
    ) {
        match outcome {
            Ok(spot) => world.trigger(SpotFound { entity, spot }),
            Err(error) => world.trigger(SpotFailed { entity, error }),
        }
    }
}
