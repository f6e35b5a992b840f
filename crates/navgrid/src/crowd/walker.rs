//! One body on its way to a goal, among others.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    conduct::Conduct, cram::Packing, cruise::Cruise, cruise_plan::Premises, neighbors::Crowd,
    retreat::Reason, standing::Standoff,
};
use crate::{
    agent::{
        corridor::Corridor,
        crossing::LinkCrossing,
        gait::Avoidance,
        navigator::{Ground, Intent, Navigator, ROUNDING},
        saved::SavedWalker,
        situation::{Situation, frame_length},
        state::{BodyId, WalkEvent, WalkState},
    },
    build::{change_log::ChangeLog, grid::Grid},
    error::PathError,
    graph::{gate::GateId, links::LinkId},
    path::result::Path,
    prefetch::prefetch,
    search::query::PathQuery,
    settings::filter::NavFilter,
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
#[derive(Debug, Default)]
#[repr(C)]
pub struct Walker {
    cruise: Cruise,
    conduct: Conduct,
    /// What [`join`](Self::join) and [`has_news`](Self::has_news) would otherwise fetch the navigator for.
    has_more_to_tell: bool,
    may_have_news: bool,
    /// Apart, so that a crowd's cruises lie close together in memory. Clones share it until one thinks.
    navigator: Arc<Navigator>,
}

impl Clone for Walker {
    fn clone(&self) -> Self {
        Self { conduct: self.conduct.clone(), navigator: self.navigator.clone(), ..*self }
    }

    /// To count one more owner of a navigator would fetch it, which in a large crowd is most of the cost.
    fn clone_from(&mut self, source: &Self) {
        let Self { cruise, conduct, has_more_to_tell, may_have_news, navigator } = self;
        (*has_more_to_tell, *may_have_news) = (source.has_more_to_tell, source.may_have_news);
        *cruise = source.cruise;
        conduct.clone_from(&source.conduct);
        if !Arc::ptr_eq(navigator, &source.navigator) {
            navigator.clone_from(&source.navigator);
        }
    }
}

impl Serialize for Walker {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.navigator.saved(self.feet_before(), self.velocity()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Walker {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let navigator = Navigator::loaded(SavedWalker::deserialize(deserializer)?);
        Ok(Self { navigator: Arc::new(navigator), ..Self::default() })
    }
}

impl Walker {
    #[inline]
    fn navigator_mut(&mut self) -> &mut Navigator {
        Arc::make_mut(&mut self.navigator)
    }

    #[cfg(test)]
    pub(super) fn reviewed(&self) -> Option<u64> {
        self.navigator.reviewed
    }

    /// Where the body was before its latest step.
    #[inline]
    fn feet_before(&self) -> Vec3 {
        self.cruise.feet_before().unwrap_or(self.navigator.feet)
    }

    /// A walker that comes onto a grid from elsewhere, at this velocity.
    pub fn moving_at(velocity: Vec3) -> Self {
        let mut walker = Self::default();
        walker.navigator_mut().velocity = if velocity.is_finite() { velocity } else { Vec3::ZERO };
        walker
    }

    /// Decides what to do. The goal is a query whose `start` and `partial` are ignored.
    /// The profile and the filter are those of the situation's view.
    pub fn think(&mut self, now: &Situation, feet: Vec3, goal: Option<&PathQuery>) {
        let (premises, cruise) = (Premises::of(now, goal), &mut self.cruise);
        if cruise.premises == premises
            && cruise.feet().xz() == feet.xz()
            && (cruise.feet().y - feet.y).abs() <= ROUNDING
            && cruise.goes_on(now.view.revision(), now.changes, now.seconds)
        {
            return;
        }
        let (navigator, conduct) = (Arc::make_mut(&mut self.navigator), &mut self.conduct);
        let narrowed = navigator.narrowed(now);
        let (now, was_at_gate) =
            (narrowed.as_ref().unwrap_or(now), navigator.state == WalkState::AtGate);
        cruise.catch_up(now, navigator, conduct);
        navigator.has_new_premises |= std::mem::replace(&mut cruise.premises, premises) != premises;
        navigator.think(now, feet, goal);
        if was_at_gate && navigator.state != WalkState::AtGate {
            conduct.standoff = Standoff::default();
        }
        if navigator.is_tick && navigator.state == WalkState::Arrived {
            let volume = goal.and_then(|goal| goal.volume.as_deref());
            let radius = now.view.profile().radius;
            let waist = feet + Vec3::Y * now.view.profile().height / 2.0;
            conduct.is_innermost = match volume {
                Some(volume) => volume.distance(waist) < 2.5 * radius,
                None => goal.is_some_and(|goal| goal.range < radius),
            };
        }
        let joins = now.gait.avoidance != Avoidance::Off && feet.is_finite();
        (cruise.member, cruise.own) = (conduct.describe(now, navigator), joins.then_some(0));
        (conduct.claimed, self.has_more_to_tell) =
            (None, joins && conduct.has_more_to_tell(navigator));
        if !self.has_more_to_tell {
            (conduct.has_landing, conduct.is_waiting) = (false, false);
        }
        self.may_have_news = navigator.has_news();
    }

    /// Adds the walker to this frame's crowd.
    #[inline]
    pub fn join(&mut self, now: &Situation, crowd: &mut Crowd) {
        if self.cruise.is_on || !self.has_more_to_tell {
            return self.join_cruising(crowd);
        }
        self.cruise.own = Some(crowd.members.len() as u32);
        self.conduct.join(now, &self.navigator, self.cruise.member, crowd);
    }

    /// Where its feet should be after this frame.
    pub fn step(&mut self, now: &Situation, crowd: &Crowd) -> Vec3 {
        if self.cruise.is_on {
            return self.step_cruising(crowd);
        }
        prefetch(&*self.navigator);
        let (navigator, conduct) = (Arc::make_mut(&mut self.navigator), &mut self.conduct);
        let narrowed = navigator.narrowed(now);
        let now = narrowed.as_ref().unwrap_or(now);
        self.cruise.catch_up(now, navigator, conduct);
        if now.seconds == 0.0 {
            return navigator.feet;
        }
        conduct.member = self.cruise.own;
        let feet = conduct.step(now, navigator, crowd);
        self.cruise.begin(now, navigator, conduct);
        self.may_have_news = navigator.has_news();
        feet
    }

    /// A cheaper [`think`](Self::think), for a caller who knows that the gait, the profile, the filter
    /// and the goal are as they were, and that the body is where its latest step put it.
    ///
    /// If this is true, the walker only goes on or stays, and has no news. Finish the frame
    /// with [`join_cruising`](Self::join_cruising) and [`step_cruising`](Self::step_cruising).
    /// Otherwise call `think`. The walk is the same either way.
    #[inline(always)]
    pub fn cruises(&mut self, grid: &Grid, changes: &ChangeLog, seconds: f32) -> bool {
        let goes_on = self.cruise.goes_on(grid.revision(), changes, frame_length(seconds));
        if !goes_on {
            self.cruise.end();
            prefetch(self);
            prefetch(&*self.navigator);
        }
        goes_on
    }

    /// [`join`](Self::join), in a frame in which it [cruises](Self::cruises).
    #[inline(always)]
    pub fn join_cruising(&mut self, crowd: &mut Crowd) {
        if self.cruise.is_about_to_mingle() {
            prefetch(&self.cruise.premises.gait);
            prefetch(&self.conduct);
        }
        self.cruise.join(crowd, |crowd| self.conduct.add_lane(&self.navigator, crowd));
    }

    /// [`step`](Self::step), in a frame in which it [cruises](Self::cruises).
    #[inline(always)]
    pub fn step_cruising(&mut self, crowd: &Crowd) -> Vec3 {
        self.cruise.step(&mut self.conduct, crowd)
    }

    /// What it is doing.
    #[inline]
    pub fn state(&self) -> WalkState {
        self.navigator.state
    }

    /// The velocity of its latest step, along the ground.
    #[inline]
    pub fn velocity(&self) -> Vec3 {
        self.cruise.velocity().unwrap_or(self.navigator.velocity)
    }

    /// The velocity that it would have if nobody were in its way.
    pub fn wanted_velocity(&self) -> Vec3 {
        let cruising = self.cruise.velocity().map(|_| self.conduct.wish);
        let wanted =
            cruising.or(self.navigator.step.map(|step| step.wish)).unwrap_or_default().velocity();
        wanted.extend(0.0).xzy()
    }

    /// The corners still before it.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.navigator.corridor.iter().flat_map(Corridor::points)
    }

    /// Metres to the end of its route, if it has one.
    #[inline]
    pub fn remaining_distance(&self) -> Option<f32> {
        self.navigator.corridor.as_ref().map(|corridor| corridor.remaining(self.feet_before()))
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

    /// The middle of the narrow place before it, while it takes turns there with others who go its way.
    pub fn bottleneck(&self) -> Option<Vec3> {
        self.conduct.bottleneck
    }

    /// Whether it goes to its [refuge](Self::refuge) because it and those around it have got nowhere
    /// for a while, and not because another has the right of way.
    pub fn backs_out_of_gridlock(&self) -> bool {
        let retreat = self.conduct.retreat.as_ref();
        retreat.is_some_and(|retreat| matches!(retreat.reason, Reason::Gridlock | Reason::Wedged))
    }

    /// Whether it works itself free from between a body and a wall.
    pub fn is_wedged(&self) -> bool {
        let retreat = self.conduct.retreat.as_ref();
        self.conduct.wriggle.is_some() || retreat.is_some_and(|way| way.reason == Reason::Wedged)
    }

    /// Whether it overlaps others with no room to part, and may walk out through them. A solid one never does.
    pub fn is_crammed(&self) -> bool {
        self.conduct.cram.packing() == Packing::Crammed
    }

    /// Whether it has just given up on a jam: it takes another route, or goes back over the link that it
    /// came by.
    pub fn has_turned_back(&self) -> bool {
        self.navigator.has_turned_back()
    }

    /// Whether it draws back and waits with all who go its way, because they and a crowd that comes the
    /// other way have blocked each other.
    pub fn lets_crowd_by(&self) -> bool {
        self.conduct.ebbs()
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

    /// The next link of its route, with the floor at which that is entered and the metres to there.
    pub fn next_link(&self) -> Option<(LinkId, Vec3, f32)> {
        self.navigator.corridor.as_ref()?.next_link(self.feet_before())
    }

    /// The gates that it has [reached](WalkEvent::GateReached), and neither passed nor abandoned.
    pub fn gates_in_use(&self) -> impl Iterator<Item = GateId> {
        self.navigator.gates.iter().flat_map(|gates| &gates.visits).map(|visit| visit.id)
    }

    /// The gate that it waits for, while it is [at one](WalkState::AtGate).
    pub fn awaited_gate(&self) -> Option<GateId> {
        self.navigator.stop().filter(|_| self.state() == WalkState::AtGate).map(|stop| stop.gate)
    }

    /// The gates that did not open for it, and that it plans round for now.
    pub fn gates_given_up(&self) -> impl Iterator<Item = GateId> {
        self.navigator.filter.given_up().map(GateId)
    }

    /// The filter that it last walked by. In that, the gates that it has given up count as locked.
    pub fn filter(&self) -> &NavFilter {
        &self.navigator.filter
    }

    /// Takes what has happened since the last call.
    pub fn take_events(&mut self) -> impl Iterator<Item = WalkEvent> {
        self.navigator_mut().events.drain(..)
    }

    /// Whether there is an event or a query to take.
    #[inline]
    pub fn has_news(&self) -> bool {
        self.may_have_news && self.navigator.has_news()
    }

    /// A query to answer with [`deliver`](Self::deliver). It replaces any earlier one.
    #[inline]
    pub fn take_query(&mut self) -> Option<PathQuery> {
        self.navigator_mut().planner.take_query()
    }

    /// Whether the answer to its latest query is still wanted.
    #[inline]
    pub fn awaits_path(&self) -> bool {
        self.navigator.planner.is_waiting()
    }

    /// Hands over the answer to its latest query.
    pub fn deliver(&mut self, answer: Result<Path, PathError>) {
        self.cruise.end();
        self.navigator_mut().planner.deliver(answer);
    }

    /// Makes it ask again, because its latest query will not be answered.
    pub fn ask_again(&mut self) {
        self.cruise.end();
        self.navigator_mut().planner.ask_again();
    }

    /// Starts a new approach: it plans afresh, and reports its next arrival.
    pub fn restart(&mut self) {
        self.cruise.end();
        self.navigator_mut().restart();
        (self.conduct.standoff, self.conduct.wriggle) = (Standoff::default(), None);
    }

    /// Makes it report its next arrival, even if it is in range already. It keeps its route.
    pub fn renew(&mut self) {
        self.cruise.end();
        self.navigator_mut().renew();
        (self.conduct.standoff, self.conduct.wriggle) = (Standoff::default(), None);
    }

    /// Sets the name that others report when it is in their way.
    #[inline]
    pub fn set_id(&mut self, id: BodyId) {
        if std::mem::replace(&mut self.cruise.member.id, id) != id {
            (self.conduct.id, self.cruise.has_changed) = (id, true);
        }
    }

    /// Renames the links of its route, for a walker that is loaded where they have other ids.
    pub fn map_links(&mut self, mut map: impl FnMut(LinkId) -> LinkId) {
        self.navigator_mut().corridor.iter_mut().for_each(|corridor| corridor.map_links(&mut map));
        self.navigator_mut()
            .crossing
            .iter_mut()
            .for_each(|crossing| crossing.link = map(crossing.link));
    }

    /// Says whether its [next link](Self::next_link) will be [handed over](Self::hand_over_link). It cannot halt
    /// on such a link, so it waits before that until nobody is at the far end.
    pub fn expect_hand_over(&mut self, is_expected: bool) {
        self.conduct.expects_hand_over = is_expected;
    }

    /// Makes it wait on its link until [`finish_link`](Self::finish_link).
    pub fn hand_over_link(&mut self) {
        self.navigator_mut().crossing.iter_mut().for_each(|crossing| crossing.handed_over = true);
    }

    /// Ends the crossing. It goes on from wherever its feet are then.
    pub fn finish_link(&mut self) {
        self.navigator_mut().leave_link(true);
        self.may_have_news = true;
    }

    /// Gives the crossing up, with no event. It plans afresh from wherever its feet are then.
    pub fn cancel_link(&mut self) {
        self.navigator_mut().leave_link(false);
    }
}
