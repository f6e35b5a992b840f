//! One body's state on its way to a goal.

use glam::{IVec2, Vec2, Vec3};

use super::{
    crossing::LinkCrossing,
    gait::Gait,
    planner::{Planner, SCOUT_PERIOD},
    progress::Progress,
    route::Route,
};
use crate::{
    build::change_log::ChangeLog,
    error::PathError,
    graph::{cell_ref::CellKey, view::GraphView},
    path::result::Path,
    query::view::GridView,
    search::{goal_range::GoalRange, query::PathQuery},
};

/// What an agent is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WalkState {
    /// It has no goal.
    #[default]
    Idle,
    /// It has nothing to follow until its path comes.
    Waiting,
    /// It follows a route, or makes for the nearest floor.
    Moving,
    /// It is crossing a link.
    OnLink,
    /// It is within range of its goal.
    Arrived,
    /// Others are in its way, or have filled the space around its goal.
    HeldBack,
    /// No route leads to its goal, and it has gone as far as it will.
    Unreachable,
    /// It gets nowhere, though it keeps trying.
    Stuck,
}

/// Something that has just happened to a [`Walker`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum WalkEvent {
    /// It has come within range, for the first time in this approach.
    Arrived,
    /// It has learnt that it cannot get to its goal.
    Unreachable(PathError),
    /// It has become stuck.
    Stuck,
    /// It is about to cross a link.
    LinkEntered(LinkCrossing),
    /// It has crossed a link.
    LinkLeft(LinkCrossing),
}

/// What a [`Walker`] needs to know in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'g> {
    pub(crate) view: GraphView<'g>,
    pub(crate) changes: &'g ChangeLog,
    pub(crate) gait: Gait,
    pub(crate) seconds: f32,
}

impl<'g> Situation<'g> {
    /// A frame that lasts `seconds`. A gait that is not [valid](Gait::validate) stands still.
    pub fn new(view: GridView<'g>, changes: &'g ChangeLog, gait: Gait, seconds: f32) -> Self {
        let gait = if gait.validate().is_ok() { gait } else { Gait::default().with_speed(0.0) };
        Self {
            view: view.inner,
            changes,
            gait,
            seconds: if seconds > 0.0 { seconds.min(10.0) } else { 0.0 },
        }
    }

    /// The distance that a goal's range is compared with.
    pub(crate) fn gap_to(&self, goal: &PathQuery, feet: Vec3) -> f32 {
        let floor = goal.volume.is_none().then(|| self.view.snap(goal.goal)).flatten();
        GoalRange::new(&self.view, goal, floor).distance(feet)
    }

    /// Metres that the body may cover before its whole route is next checked.
    pub(crate) fn look_ahead(&self) -> f32 {
        self.gait.speed * SCOUT_PERIOD + 2.0 * self.body_size()
    }

    pub(crate) fn body_size(&self) -> f32 {
        self.view.profile().radius.max(self.view.cell_size)
    }
}

/// Where a walker means to go in this frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Intent {
    #[default]
    Stand,
    /// Along the route, stopping after this many metres.
    Follow(f32),
    /// Straight to a floor, from off the grid.
    Recover(Vec3),
}

/// Walks one body to a goal, asking for paths as it needs them.
///
/// In each frame, call [`think`](Self::think) and [`join`](Self::join) on every walker, then
/// [`Crowd::sort`](crate::Crowd::sort), then [`step`](Self::step) on every walker. Answer each
/// [`take_query`](Self::take_query) with [`deliver`](Self::deliver), at once or frames later.
#[derive(Clone, Debug, Default)]
pub struct Walker {
    pub(crate) state: WalkState,
    pub(crate) planner: Planner,
    pub(crate) progress: Progress,
    pub(crate) intent: Intent,
    pub(crate) crossing: Option<Box<LinkCrossing>>,
    pub(crate) events: Vec<WalkEvent>,
    pub(crate) feet: Vec3,
    /// Where the last step meant to leave the feet, and the seconds that it took.
    pub(crate) last_step: Option<(Vec3, f32)>,
    pub(crate) here: Option<(CellKey, IVec2)>,
    pub(crate) velocity: Vec3,
    /// The velocity along the route that it would have if it were alone.
    pub(crate) wanted: Vec2,
    pub(crate) goal: Option<Vec3>,
    pub(crate) member: Option<u32>,
    /// Whether it may be off the line to its next corner.
    pub(crate) strayed: bool,
    pub(crate) is_hemmed_in: bool,
    /// Seconds for which it still rests among others who share its goal.
    pub(crate) settled: f32,
    /// Where the goal was when this approach's arrival was reported.
    pub(crate) announced: Option<Vec3>,
    pub(crate) glance_in: f32,
    pub(crate) retried_at: f32,
    /// Seconds spent with no floor in reach.
    pub(crate) adrift: f32,
    /// The floor to make for from off the grid, with the revision and the feet it was found for.
    pub(crate) refuge: Option<Box<(Option<Vec3>, u64, Vec3)>>,
}

impl Walker {
    /// What it is doing.
    pub fn state(&self) -> WalkState {
        self.state
    }

    /// The velocity of its latest step.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// The corners still before it.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.planner.route.iter().flat_map(Route::points)
    }

    /// Metres to the end of its route, if it has one.
    pub fn remaining_distance(&self) -> Option<f32> {
        self.planner.route.as_ref().map(|route| route.remaining(self.feet))
    }

    /// Why its goal cannot be reached, if it cannot.
    pub fn failure(&self) -> Option<&PathError> {
        self.planner.failure()
    }

    /// The link that it is on.
    pub fn crossing(&self) -> Option<&LinkCrossing> {
        self.crossing.as_deref()
    }

    /// Takes what has happened since the last call.
    pub fn take_events(&mut self) -> impl Iterator<Item = WalkEvent> {
        self.events.drain(..)
    }

    /// A query to answer with [`deliver`](Self::deliver). It replaces any earlier one.
    pub fn take_query(&mut self) -> Option<PathQuery> {
        self.planner.outgoing.take().map(|query| *query)
    }

    /// Whether the answer to its latest query is still wanted.
    pub fn awaits_path(&self) -> bool {
        self.planner.waiting
    }

    /// Hands over the answer to its latest query.
    pub fn deliver(&mut self, answer: Result<Path, PathError>) {
        if std::mem::take(&mut self.planner.waiting) {
            self.planner.answer = Some(Box::new(answer));
        }
    }

    /// Starts a new approach: it plans afresh, and reports its next arrival.
    pub fn restart(&mut self) {
        self.planner.restart();
        (self.announced, self.settled, self.progress) = (None, 0.0, Progress::default());
        if self.state == WalkState::Arrived {
            self.state = WalkState::Waiting;
        }
    }

    /// Makes it wait on its link until [`finish_link`](Self::finish_link).
    pub fn hand_over_link(&mut self) {
        self.crossing.iter_mut().for_each(|crossing| crossing.handed_over = true);
    }

    /// Ends the crossing. It goes on from wherever its feet are then.
    pub fn finish_link(&mut self) {
        if let Some(crossing) = self.crossing.take() {
            self.events.push(WalkEvent::LinkLeft(*crossing));
            (self.strayed, self.glance_in, self.last_step) = (true, 0.0, None);
        }
    }
}
