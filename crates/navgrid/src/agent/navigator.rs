//! The parts of one walker, and the order in which they have their say in a frame.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    corridor::{Corridor, Ending},
    crossing::LinkCrossing,
    foothold::Foothold,
    gates::Gates,
    goal::GoalWatch,
    planner::Planner,
    progress::{Progress, STUCK_AFTER},
    recovery::Recovery,
    situation::Situation,
    state::{BodyId, Input, WalkEvent, WalkState},
    steering::Wish,
    withdrawal::WayIn,
};
use crate::{
    error::PathError,
    graph::{cell_point::CellPoint, clearing::Clearing, view::Identity},
    lattice::bounds::Bounds,
    search::query::PathQuery,
    settings::filter::NavFilter,
};

/// Seconds between ticks. Whatever need not be done in every frame is done on a tick.
pub const TICK: f32 = 1.0 / 10.0;
/// Metres by which rounding may move a body.
pub const ROUNDING: f32 = 1e-4;

#[derive(Clone, Debug, Default)]
pub enum Ground {
    /// It has not been looked for yet.
    #[default]
    Unknown,
    On(Foothold),
    Off(Box<Recovery>),
}

/// Where a walker means to go in this frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Intent {
    #[default]
    Stand,
    /// Along the corridor, stopping after this many metres.
    Follow(f32),
    /// On as it was going, between a goal that it passed and the path to the next.
    Coast,
    /// Back to the grid.
    Recover,
}

/// What others do to a walker. The crowd says so, and the state machine passes it on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hindrance {
    pub by: BodyId,
    /// Whether it has stopped trying to get by.
    pub is_waiting: bool,
}

/// What the latest step meant the body to do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    pub feet: Vec3,
    pub seconds: f32,
    /// What counts as progress.
    pub wish: Wish,
}

/// Things that are done once in an approach or a stall, and what is timed from them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Approach {
    /// Where the goal was when the arrival was reported.
    pub arrived_at: Option<Vec3>,
    /// How often it has lately had to go back there.
    pub returns: f32,
    /// Seconds for which it coasts on.
    pub coast_for: f32,
    /// Seconds for which it has been held back, less those for which it has been free since.
    pub held_for: f32,
    pub has_reported_hold: bool,
    /// How often it has had to go back over a link, since it last arrived or got across.
    pub withdrawals: u8,
    /// The seconds into the present stall at which it last tried another way.
    pub retried_at: f32,
}

#[derive(Clone, Debug, Default)]
#[repr(C)]
pub struct Navigator {
    pub state: WalkState,
    pub feet: Vec3,
    pub ground: Ground,
    /// Ground that was around it when it last looked, and has not changed since.
    clearing: Option<Clearing>,
    pub goal: Option<GoalWatch>,
    pub intent: Intent,
    pub velocity: Vec3,
    pub step: Option<Step>,
    /// Whether the body did less of the latest step than it was told to.
    pub is_lagging: bool,
    /// Whether the body is anywhere else than in the last frame, and whether it is where it was told.
    pub has_moved: bool,
    pub is_where_told: bool,
    /// Whether it may be off the line to its next corner.
    pub has_strayed: bool,
    /// Whether it has reported its arrival in this frame.
    pub is_arriving: bool,
    pub is_tick: bool,
    /// Whether its goal, its gait or its graph has changed since it last saw to its corridor on a tick.
    pub has_new_premises: bool,
    pub until_tick: f32,
    /// A number from 0 to 1 that sets it apart from others, drawn from where it was first seen.
    pub lot: f32,
    pub until_scout: f32,
    pub until_review: f32,
    /// The revision at the latest tick.
    pub ticked: u64,

    /// The revision, the profile and the filter that its ground is known to hold for.
    stood_on: Option<(u64, Identity)>,
    pub filter: NavFilter,
    /// The revisions up to which changes were held against the corridor, and searched for shortcuts.
    pub reviewed: Option<u64>,
    pub scouted: Option<u64>,
    /// What its graph's `eased` was at the latter.
    pub scouted_ease: u64,
    pub hindrance: Option<Hindrance>,
    pub progress: Progress,
    pub approach: Approach,
    pub corridor: Option<Corridor>,
    pub planner: Planner,
    pub crossing: Option<Box<LinkCrossing>>,
    /// Whether it is its turn at the link before it. The crowd says so.
    pub may_enter_link: bool,
    pub way_in: Option<WayIn>,
    pub gates: Option<Box<Gates>>,
    pub events: Vec<WalkEvent>,
}

/// A number over 0, and up to 1.
#[inline]
fn lot_at(point: Vec3) -> f32 {
    let hash = point.to_array().iter().fold(0x9e37_79b9_u32, |hash, axis| {
        (hash ^ axis.to_bits()).wrapping_mul(0x85eb_ca6b).rotate_left(15).wrapping_mul(0xc2b2_ae35)
    });
    ((hash >> 8) + 1) as f32 / (1 << 24) as f32
}

impl Navigator {
    pub fn think(&mut self, now: &Situation, feet: Vec3, goal: Option<&PathQuery>) {
        self.is_arriving = false;
        // A game that keeps the body's origin, and not its feet, rounds their height.
        let is_told = |told: &Vec3| told.xz() == feet.xz() && (told.y - feet.y).abs() <= ROUNDING;
        let feet = self.step.map(|step| step.feet).filter(is_told).unwrap_or(feet);
        let elapsed = self.tick(now, feet);
        let has_goal_moved = self.watch_goal(now, goal);
        let is_new_grid = self.stood_on.is_none_or(|known| known.0 != now.view.revision());
        let has_moved = self.sense(now, feet);
        if self.is_tick || is_new_grid || !self.is_where_told {
            self.look_for_leaves(now);
        }
        if self.is_tick
            && (self.corridor.is_none() || self.crossing.is_some())
            && self.gates.is_some()
        {
            self.mind_gates(now, goal, elapsed);
        }
        let is_at_rest = self.intent == Intent::Stand && self.planner.is_content();
        if is_at_rest
            && !(self.is_tick || has_moved || has_goal_moved)
            && self.state != WalkState::Waiting
        {
            return;
        }
        self.intent = Intent::Stand;
        if self.crossing.is_some() {
            return;
        }
        match (goal.map(|goal| (goal, goal.validate_for_walker())), &self.ground) {
            (Some((_, Err(error))), _) => self.refuse(error.into()),
            (Some((goal, _)), Ground::On(_)) => self.pursue(now, goal, has_goal_moved, elapsed),
            (None, Ground::On(_)) => {}
            (goal, _) => self.recover(now, goal.is_some()),
        }
        if let Some(error) = self.planner.take_news() {
            self.events.push(WalkEvent::Unreachable(error));
        }
    }

    #[inline]
    pub fn has_news(&self) -> bool {
        !self.events.is_empty() || self.planner.has_query()
    }

    /// Feeds the state machine, and reports the state that it enters.
    #[inline]
    pub fn feed(&mut self, input: Input) {
        let next = self.state.after(input);
        if std::mem::replace(&mut self.state, next) != next && next == WalkState::Stuck {
            self.events.push(WalkEvent::Stuck);
        }
    }

    /// Starts a new approach: it plans afresh, and reports its next arrival.
    pub fn restart(&mut self) {
        self.planner.restart();
        self.until_scout = self.until_scout.min(self.stagger());
        if !self.planner.is_restless {
            self.corridor.iter_mut().for_each(|corridor| corridor.ending = Ending::Cut);
            self.progress = Progress::default();
        }
        self.renew();
    }

    /// Reports its next arrival, even if it is in range already.
    pub fn renew(&mut self) {
        self.approach = Approach { coast_for: self.approach.coast_for, ..Approach::default() };
        self.hindrance = None;
        if self.goal.is_some() {
            self.feed(Input::Order);
        }
    }

    #[inline]
    pub fn here<'g>(&self, now: &Situation<'g>) -> Option<CellPoint<'g>> {
        match &self.ground {
            Ground::On(foothold) => foothold.resolve(&now.view),
            _ => None,
        }
    }

    /// The clearing that it stands in.
    #[inline]
    pub fn clearing(&self) -> Option<&Clearing> {
        let Ground::On(foothold) = &self.ground else { return None };
        self.clearing.as_ref().filter(|clearing| {
            clearing.height == foothold.floor_height() && clearing.contains(self.feet.xz())
        })
    }

    /// Whether it is known, without a look at the grid, that the way to `point` is open and level.
    #[inline]
    pub fn is_clear_to(&self, point: Vec2) -> bool {
        self.clearing().is_some_and(|clearing| clearing.contains(point))
    }

    /// Looks for a new clearing, if it is about to leave the old one.
    #[inline]
    pub fn renew_clearing(&mut self, now: &Situation) {
        let (feet, stride) = (self.feet.xz(), TICK * now.gait.speed);
        let to_corner = self.corridor.as_ref().map_or(Vec2::ZERO, |way| way.corner().xz() - feet);
        let (heading, metres) = to_corner.normalize_and_length();
        // Far from its corner, it would like to see that the way is open for a few ticks.
        let is_far = metres > now.notice_at(0.0);
        let ahead = heading * if is_far { now.glance() / 2.0 + 2.0 * stride } else { 0.0 };
        let serves = |clearing: &Clearing| {
            (feet - clearing.seed).abs().max_element() < now.view.cell_size
                || clearing.depth_at(feet) > 1.5 * stride && clearing.contains(feet + 2.0 * ahead)
        };
        if !self.clearing().is_some_and(serves) {
            let around = |here: CellPoint| now.view.clearing_around(here.cell, heading, ahead);
            self.clearing = self.here(now).and_then(around);
        }
    }

    /// Leaves the link, at its far end or not.
    pub fn leave_link(&mut self, has_crossed: bool) {
        let Some(crossing) = self.crossing.take() else { return };
        if has_crossed {
            self.events.push(WalkEvent::LinkLeft(*crossing));
        } else {
            self.corridor = None;
            self.planner.ask_again();
        }
        (self.ground, self.step, self.has_strayed) = (Ground::Unknown, None, true);
        self.feed(Input::LinkLeft);
        self.feed(match (&self.goal, &self.corridor) {
            (None, _) => Input::NoGoal,
            (_, None) => Input::NoWayYet,
            _ => Input::Way,
        });
    }

    /// A number from 0 to 1 that spreads work over ticks, drawn afresh at each place. The lot would not
    /// do: those whom it gave one period would always look in the same frame.
    #[inline]
    pub fn stagger(&self) -> f32 {
        lot_at(self.feet + self.lot)
    }

    /// Returns the seconds that a tick in this frame stands for.
    #[inline]
    fn tick(&mut self, now: &Situation, feet: Vec3) -> f32 {
        if self.lot == 0.0 && feet.is_finite() {
            self.lot = lot_at(feet);
            (self.until_tick, self.until_scout) = (self.lot * TICK, self.stagger());
        }
        self.until_tick -= now.seconds;
        self.is_tick = self.until_tick <= 0.0;
        if !self.is_tick {
            return 0.0;
        }
        // The phase is kept, so that a crowd's ticks stay spread over the frames.
        let elapsed = TICK * (1 + (-self.until_tick / TICK) as u32) as f32;
        self.until_tick += elapsed;
        elapsed
    }

    /// Says whether the goal has come, gone or moved.
    #[inline]
    fn watch_goal(&mut self, now: &Situation, goal: Option<&PathQuery>) -> bool {
        match (&mut self.goal, goal) {
            (Some(watch), Some(goal)) => watch.observe(goal.goal, now.seconds),
            (None, None) => false,
            (_, goal) => {
                self.goal = goal.map(|goal| GoalWatch::new(goal.goal));
                (self.planner, self.corridor) = (Planner::default(), None);
                self.feed(Input::NoGoal);
                self.restart();
                true
            }
        }
    }

    /// Compares the feet with what the latest step meant, and keeps the ground under them.
    /// Says whether the body or the grid has changed.
    #[inline]
    fn sense(&mut self, now: &Situation, feet: Vec3) -> bool {
        let step = self.step.take().unwrap_or(Step { feet: self.feet, ..Step::default() });
        self.note_progress(now, &step, feet);
        let before = std::mem::replace(&mut self.feet, feet);
        (self.has_moved, self.is_where_told) = (feet != before, feet == step.feet);
        let is_new_grid = self.notice_changes(now);
        self.is_lagging = false;
        if feet != step.feet || is_new_grid || matches!(self.ground, Ground::Unknown) {
            self.track(now, before, step.feet);
            return true;
        }
        feet != before
    }

    /// Says whether the grid may have changed under it.
    #[inline]
    fn notice_changes(&mut self, now: &Situation) -> bool {
        let (revision, profile) = (now.view.revision(), now.view.identity());
        let stood_on = self.stood_on.replace((revision, profile));
        if stood_on == self.stood_on {
            return false;
        }
        if self.filter != now.view.graph.access.filter {
            self.change_filter(now);
        }
        self.goal.iter_mut().for_each(GoalWatch::forget_floor);
        let is_quiet = |bounds: Bounds| {
            let around = bounds.grown(2.0 * now.body_size());
            stood_on.is_some_and(|old| {
                old.1 == profile && now.changes.is_quiet(old.0..revision, &around)
            })
        };
        self.clearing = self.clearing.filter(|clearing| is_quiet(clearing.bounds()));
        let is_on_grid = matches!(self.ground, Ground::On(_)) && self.crossing.is_none();
        !(self.clearing().is_some() || is_on_grid && is_quiet(Bounds::new(self.feet, self.feet)))
    }

    /// Takes note that `step` has brought the body to `feet`.
    #[inline]
    pub fn note_progress(&mut self, now: &Situation, step: &Step, feet: Vec3) {
        if step.wish.speed > 0.0 {
            let speed = step.wish.speed.min(now.gait.acceleration / 4.0);
            self.progress.note((feet - self.feet).xz(), step.wish.heading, speed, step.seconds);
        }
    }

    fn track(&mut self, now: &Situation, before: Vec3, meant: Vec3) {
        let (view, feet, told) = (&now.view, self.feet, (meant - before).xz());
        self.is_lagging = (feet - before).xz().dot(told) < 0.7 * told.length_squared();
        self.has_strayed |= meant.xz().distance_squared(feet.xz()) > 1e-8;
        let is_near =
            meant.distance(feet) <= 2.0 * now.body_size() + 0.5 + 2.0 * meant.distance(before);
        if let Some(crossing) = &self.crossing {
            let is_blocked =
                (feet - before).dot(meant - before) < 0.25 * meant.distance_squared(before);
            self.progress.stalled =
                if is_blocked { self.progress.stalled + now.seconds } else { 0.0 };
            let is_stuck = self.progress.stalled > STUCK_AFTER;
            if is_near && !is_stuck || crossing.handed_over {
                return;
            }
            self.leave_link(false);
            if is_stuck {
                self.feed(Input::NoProgress);
            }
        }
        if !is_near && !matches!(self.ground, Ground::Unknown) {
            (self.ground, self.velocity, self.corridor) = (Ground::Unknown, Vec3::ZERO, None);
            (self.planner, self.way_in) = (Planner::default(), None);
            self.restart();
        }
        self.ground = match std::mem::take(&mut self.ground) {
            Ground::On(foothold) => match foothold.resolve(view) {
                None => Ground::Off(Recovery::uprooted()),
                Some(from) => {
                    let way = view.in_metres(view.delta_to(from, feet));
                    // Any further, and the grid has cells of another size.
                    let is_sound = way.length() <= meant.distance(feet) + 2.0 * now.body_size();
                    let slid =
                        view.slide(from, view.in_units(if is_sound { way } else { Vec2::ZERO }));
                    let at = view.holds(slid, feet).then_some(slid).or_else(|| view.footing(feet));
                    let off =
                        || Ground::Off(Recovery::pushed(is_sound.then(|| view.position(slid))));
                    at.map_or_else(off, |at| Ground::On(Foothold::at(view, at)))
                }
            },
            Ground::Off(recovery) => recovery.moved(view, meant, feet),
            Ground::Unknown => (view.footing(feet).map(|at| Ground::On(Foothold::at(view, at))))
                .unwrap_or_else(|| Ground::Off(Recovery::pushed(None))),
        };
    }

    fn refuse(&mut self, error: PathError) {
        if self.planner.failure() != Some(&error) {
            (self.planner, self.corridor) = (Planner::default(), None);
            self.renew();
            self.planner.fail(error);
        }
        self.feed(Input::NoWay);
    }
}
