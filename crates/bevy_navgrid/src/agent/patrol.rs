//! A round of points that an agent walks while it has no target.

use bevy::prelude::*;
use navgrid::{InputError, setters};

use super::{
    events::{Arrived, PatrolPointReached},
    goal::NavTarget,
    motion::{NavAgentState, NavMotion},
    order::{Order, Source},
};
use crate::{
    clock::Delta,
    news::{News, Reader},
    turns::Turns,
};

/// Seconds after which a point that cannot be got to is left out of this round.
const GIVE_UP_AFTER: f32 = 1.5;
/// Metres within which a walker that others keep from a point gives it up.
const CROWDED_WITHIN: f32 = 3.0;

/// What follows the last point of a [`NavPatrol`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PatrolMode {
    /// The first point.
    #[default]
    Looping,
    /// Nothing: the agent stays, and [`Arrived`] fires.
    Once,
    /// The point before it, and so on back to the first.
    BackAndForth,
}

/// Walks a [`NavAgent`](crate::NavAgent) from point to point, and triggers [`PatrolPointReached`]
/// at each.
///
/// A [`NavTarget`] interrupts the patrol, which goes on when the target is removed. A new patrol
/// removes an older target. A point that cannot be got to is left out until the next round.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// let round = NavPatrol::looping([Vec3::ZERO, Vec3::X * 8.0, Vec3::Z * 8.0]).with_pause(2.0);
/// World::new().spawn((NavAgent::default(), round));
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
#[non_exhaustive]
pub struct NavPatrol {
    /// At least one point.
    pub points: Vec<Vec3>,
    /// What follows the last.
    pub mode: PatrolMode,
    /// Seconds that it stands at each point, from 0. At 0 it does not brake.
    pub pause: f32,
    /// The index of the point that it makes for, or stands at.
    pub index: usize,
    /// The space in whose coordinates the points are, as for a [`NavTarget`](field@NavTarget::space).
    #[reflect(default)]
    #[entities]
    pub space: Option<Entity>,
    is_returning: bool,
    /// Counts the legs from 1, so that two to one place are two orders. It is 0 until it has begun.
    leg: u32,
    has_reached: bool,
    /// Seconds for which it has stood at the point, or as near as it gets.
    waited: f32,
}

impl NavPatrol {
    fn new(points: impl IntoIterator<Item = Vec3>, mode: PatrolMode) -> Self {
        let points = points.into_iter().collect();
        Self {
            points,
            mode,
            pause: 0.0,
            index: 0,
            space: None,
            is_returning: false,
            leg: 0,
            has_reached: false,
            waited: 0.0,
        }
    }

    /// Goes from the last point to the first, for ever.
    pub fn looping(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self::new(points, PatrolMode::Looping)
    }

    /// Stays at the last point.
    pub fn once(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self::new(points, PatrolMode::Once)
    }

    /// Turns round at either end, for ever.
    pub fn back_and_forth(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self::new(points, PatrolMode::BackAndForth)
    }

    setters! { with_pause(pause: f32) }

    /// Sets [`space`](field@Self::space).
    #[must_use]
    pub fn in_space(self, space: Entity) -> Self {
        Self { space: Some(space), ..self }
    }

    fn current(&self) -> usize {
        self.index.min(self.points.len().saturating_sub(1))
    }

    /// The next index, and whether that is on the way back.
    fn following(&self) -> Option<(usize, bool)> {
        let (index, count) = (self.current(), self.points.len());
        let is_last = index + 1 == count;
        match self.mode {
            _ if count < 2 => None,
            PatrolMode::Once if is_last => None,
            PatrolMode::BackAndForth if is_last || self.is_returning && index > 0 => {
                Some((index - 1, true))
            }
            _ => Some(((index + 1) % count, false)),
        }
    }

    pub(super) fn order(&self) -> Result<Order, InputError> {
        InputError::check_range("pause", self.pause, 0.0, f32::INFINITY)?;
        let point = self.points.get(self.current());
        let point =
            point.ok_or_else(|| InputError::new("points", "of the `NavPatrol` is empty"))?;
        InputError::check_point("points", *point)?;
        let goes_on = self.following().is_some_and(|(_, is_back)| is_back == self.is_returning);
        let target = NavTarget {
            passing: goes_on && self.pause == 0.0,
            space: self.space,
            ..NavTarget::point(*point)
        };
        Ok(Order { target, source: Source::Patrol(self.leg) })
    }
}

pub fn begin_patrols(
    mut commands: Commands,
    mut patrols: Query<(Entity, &mut NavPatrol, Option<Ref<NavTarget>>), Changed<NavPatrol>>,
    news: News,
) {
    let unread = news.peek(Reader::Think);
    for (entity, mut patrol, target) in patrols.iter_mut().filter(|patrol| patrol.1.leg == 0) {
        patrol.leg = 1;
        if target.is_some_and(|target| !unread.has(&target)) {
            commands.entity(entity).try_remove::<NavTarget>();
        }
    }
}

pub fn advance_patrols(
    mut commands: Commands,
    mut patrols: Query<(Entity, &mut NavPatrol, &NavAgentState, &NavMotion), Without<NavTarget>>,
    delta: Delta,
    turns: Turns,
) {
    for (entity, mut patrol, state, motion) in turns.sorted(&mut patrols, |patrol| patrol.0) {
        let (index, following) = (patrol.current(), patrol.following());
        let Some(&point) = patrol.points.get(index).filter(|_| motion.frame.is_some()) else {
            continue;
        };
        if *state == NavAgentState::Arrived && !patrol.has_reached {
            (patrol.has_reached, patrol.waited) = (true, 0.0);
            commands.trigger(PatrolPointReached { entity, index, point });
            if following.is_none() {
                commands.trigger(Arrived { entity });
            }
        }
        let is_near = motion.walker.remaining_distance().is_some_and(|left| left < CROWDED_WITHIN);
        let wait = match state {
            _ if patrol.has_reached => patrol.pause,
            NavAgentState::Unreachable | NavAgentState::Stuck => GIVE_UP_AFTER,
            NavAgentState::HeldBack if is_near => GIVE_UP_AFTER,
            _ => continue,
        };
        let Some((index, is_returning)) = following else { continue };
        patrol.waited += delta.seconds();
        if patrol.waited >= wait {
            (patrol.index, patrol.is_returning) = (index, is_returning);
            (patrol.has_reached, patrol.waited) = (false, 0.0);
            patrol.leg = patrol.leg.wrapping_add(1).max(1);
        }
    }
}
