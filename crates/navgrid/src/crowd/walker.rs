//! One body on its way to a goal, among others.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{conduct::Conduct, neighbors::Crowd, standing::Standoff};
use crate::{
    agent::{
        corridor::Corridor,
        crossing::LinkCrossing,
        navigator::{Ground, Intent, Navigator},
        saved::SavedWalker,
        situation::Situation,
        state::{BodyId, WalkEvent, WalkState},
    },
    error::PathError,
    graph::links::LinkId,
    path::result::Path,
    search::query::PathQuery,
};

/// Walks one body to a goal, asking for paths as it needs them.
///
/// In each frame, call [`think`](Self::think) and [`join`](Self::join) on every walker, then
/// [`Crowd::sort`], then [`step`](Self::step) on every walker. Walkers may think and step on many
/// threads, with the same result. Answer each [`take_query`](Self::take_query) with
/// [`deliver`](Self::deliver), at once or frames later.
///
/// A clone walks on exactly as its original does. One that was saved with serde keeps its goal, its
/// velocity and its place on a link, and asks for a new path.
#[derive(Clone, Debug, Default)]
pub struct Walker {
    navigator: Navigator,
    conduct: Conduct,
}

impl Serialize for Walker {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.navigator.saved().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Walker {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let navigator = Navigator::loaded(SavedWalker::deserialize(deserializer)?);
        Ok(Self { navigator, conduct: Conduct::default() })
    }
}

impl Walker {
    /// Decides what to do. The goal is a query whose `start`, `profile` and `partial` are ignored.
    pub fn think(&mut self, now: &Situation, feet: Vec3, goal: Option<&PathQuery>) {
        self.navigator.think(now, feet, goal);
        if self.navigator.is_tick && self.navigator.state == WalkState::Arrived {
            let volume = goal.and_then(|goal| goal.volume.as_deref());
            let radius = now.view.profile().radius;
            let waist = feet + Vec3::Y * now.view.profile().height / 2.0;
            self.conduct.is_innermost = match volume {
                Some(volume) => volume.distance(waist) < 2.5 * radius,
                None => goal.is_some_and(|goal| goal.range < radius),
            };
        }
    }

    /// Adds the walker to this frame's crowd.
    pub fn join(&mut self, now: &Situation, crowd: &mut Crowd) {
        self.conduct.join(now, &self.navigator, crowd);
    }

    /// Where its feet should be after this frame.
    pub fn step(&mut self, now: &Situation, crowd: &Crowd) -> Vec3 {
        if now.seconds == 0.0 {
            return self.navigator.feet;
        }
        self.conduct.step(now, &mut self.navigator, crowd)
    }

    /// What it is doing.
    #[inline]
    pub fn state(&self) -> WalkState {
        self.navigator.state
    }

    /// The velocity of its latest step, along the ground.
    #[inline]
    pub fn velocity(&self) -> Vec3 {
        self.navigator.velocity
    }

    /// The velocity that it would have if nobody were in its way.
    pub fn wanted_velocity(&self) -> Vec3 {
        let wanted = self.navigator.step.map(|step| step.wish.velocity()).unwrap_or_default();
        wanted.extend(0.0).xzy()
    }

    /// The corners still before it.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.navigator.corridor.iter().flat_map(Corridor::points)
    }

    /// Metres to the end of its route, if it has one.
    #[inline]
    pub fn remaining_distance(&self) -> Option<f32> {
        self.navigator.remaining()
    }

    /// Why its goal cannot be reached, if it cannot.
    pub fn failure(&self) -> Option<&PathError> {
        self.navigator.planner.failure()
    }

    /// Who is in its way, while it is [held back](WalkState::HeldBack).
    pub fn held_by(&self) -> Option<BodyId> {
        self.navigator.hindrance.filter(|_| self.state() == WalkState::HeldBack).map(|held| held.by)
    }

    /// Where it has gone, or is going, to let someone by.
    pub fn refuge(&self) -> Option<Vec3> {
        self.conduct.retreat.as_ref().map(|retreat| retreat.way[0])
    }

    /// The middle and the radius of each body or unseen obstacle that it plans round.
    pub fn planned_round(&self) -> impl Iterator<Item = (Vec3, f32)> {
        self.navigator.planner.keep_outs.iter().map(|disc| (disc.center, disc.radius))
    }

    /// Whether it is off walkable ground, and on no link.
    pub fn is_off_grid(&self) -> bool {
        matches!(self.navigator.ground, Ground::Off(_)) && self.crossing().is_none()
    }

    /// Whether it walks out of a collider that has landed on it. Physics would not let it.
    #[inline]
    pub fn is_covered(&self) -> bool {
        self.navigator.intent == Intent::Recover
            && matches!(&self.navigator.ground, Ground::Off(recovery) if recovery.is_covered)
    }

    /// The link that it is on.
    #[inline]
    pub fn crossing(&self) -> Option<&LinkCrossing> {
        self.navigator.crossing.as_deref()
    }

    /// Takes what has happened since the last call.
    pub fn take_events(&mut self) -> impl Iterator<Item = WalkEvent> {
        self.navigator.events.drain(..)
    }

    /// Whether there is an event or a query to take.
    #[inline]
    pub fn has_news(&self) -> bool {
        !self.navigator.events.is_empty() || self.navigator.planner.has_query()
    }

    /// A query to answer with [`deliver`](Self::deliver). It replaces any earlier one.
    #[inline]
    pub fn take_query(&mut self) -> Option<PathQuery> {
        self.navigator.planner.take_query()
    }

    /// Whether the answer to its latest query is still wanted.
    #[inline]
    pub fn awaits_path(&self) -> bool {
        self.navigator.planner.is_waiting()
    }

    /// Hands over the answer to its latest query.
    pub fn deliver(&mut self, answer: Result<Path, PathError>) {
        self.navigator.planner.deliver(answer);
    }

    /// Makes it ask again, because its latest query will not be answered.
    pub fn ask_again(&mut self) {
        self.navigator.planner.ask_again();
    }

    /// Starts a new approach: it plans afresh, and reports its next arrival.
    pub fn restart(&mut self) {
        self.navigator.restart();
        self.conduct.standoff = Standoff::default();
    }

    /// Makes it report its next arrival, even if it is in range already. It keeps its route.
    pub fn renew(&mut self) {
        self.navigator.renew();
        self.conduct.standoff = Standoff::default();
    }

    /// Sets the name that others report when it is in their way.
    #[inline]
    pub fn set_id(&mut self, id: BodyId) {
        self.conduct.id = id;
    }

    /// Renames the links of its route, for a walker that is loaded where they have other ids.
    pub fn map_links(&mut self, mut map: impl FnMut(LinkId) -> LinkId) {
        self.navigator.corridor.iter_mut().for_each(|corridor| corridor.map_links(&mut map));
        self.navigator.crossing.iter_mut().for_each(|crossing| crossing.link = map(crossing.link));
    }

    /// Makes it wait on its link until [`finish_link`](Self::finish_link).
    pub fn hand_over_link(&mut self) {
        self.navigator.crossing.iter_mut().for_each(|crossing| crossing.handed_over = true);
    }

    /// Ends the crossing. It goes on from wherever its feet are then.
    pub fn finish_link(&mut self) {
        self.navigator.leave_link(true);
    }

    /// Gives the crossing up, with no event. It plans afresh from wherever its feet are then.
    pub fn cancel_link(&mut self) {
        self.navigator.leave_link(false);
    }
}
