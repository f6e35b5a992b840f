//! Decides after a step whether the next frames need no thought, and for how long.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{conduct::Conduct, open_leg::OpenLeg};
use crate::{
    agent::{
        corridor::{Corridor, Ending},
        gait::Gait,
        navigator::{Ground, Intent, Navigator},
        situation::Situation,
        state::WalkState,
        steering::SWING,
    },
    graph::{tile::flag, view::Identity},
    search::query::PathQuery,
};

/// Seconds for which one with nothing to do sleeps, unless something wakes it: once the grid has
/// changed anywhere, and while it has not.
const NAP: f32 = 2.0;
const SLEEP: f32 = 60.0;
/// Metres by which the ground may be off a straight slope.
const EVEN: f32 = 3e-3;

/// What a cruise holds for. Any change ends it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Premises {
    pub gait: Gait,
    graph: Identity,
    /// The point, the range, whether it must be in sight, and whether it is a volume.
    goal: Option<(Vec3, f32, bool, bool)>,
}

impl Premises {
    #[inline]
    pub fn of(now: &Situation, goal: Option<&PathQuery>) -> Self {
        let goal = goal.map(|goal| (goal.goal, goal.range, goal.in_sight, goal.volume.is_some()));
        Self { gait: now.gait, graph: now.view.identity(), goal }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    /// At one velocity along a line that was found open, with nobody to mind.
    #[default]
    Straight,
    /// Over a clearing, where it may speed up, turn and make way.
    Free,
    /// At rest, until someone moves nearby.
    Asleep,
}

#[derive(Default)]
pub struct Plan {
    pub kind: Kind,
    /// The most seconds that it lasts.
    pub seconds: f32,
    /// The upward speed of a straight one, and the ground of a free one.
    pub rise: f32,
    pub leg: OpenLeg,
}

impl Plan {
    /// For a walker whose step ends at `feet`, and whom nobody can touch within `safe_for` seconds.
    #[inline]
    pub fn of(
        now: &Situation,
        (walker, conduct): (&Navigator, &Conduct),
        premises: &Premises,
        feet: Vec3,
        safe_for: f32,
    ) -> Option<Self> {
        if !(walker.is_steady() && conduct.is_steady()) {
            return None;
        }
        let plan = match conduct.wish.speed == 0.0 {
            true => plan_rest(now, (walker, conduct), premises),
            false => plan_walk(now, (walker, conduct), premises, feet, safe_for),
        };
        // A borrowed rank has to be renewed in every frame.
        plan.filter(|plan| plan.kind == Kind::Free || conduct.borrowed.is_none())
    }
}

/// Naps differ in length, so that those who came to rest together do not wake together.
#[inline]
pub fn nap(lot: f32) -> f32 {
    NAP * (0.5 + lot)
}

fn plan_rest(
    now: &Situation,
    (walker, conduct): (&Navigator, &Conduct),
    premises: &Premises,
) -> Option<Plan> {
    let (planner, needs_looks) =
        (&walker.planner, premises.goal.is_some_and(|goal| goal.2 || goal.3));
    // One who has made do with the floor beside a blocked goal looks out for the goal to clear.
    let makes_do = walker.corridor.as_ref().is_some_and(|way| {
        way.ending == Ending::Point
            && way.end().xz().distance(way.goal.xz()) > now.view.cell_size / 2.0
    });
    let is_done = !makes_do
        && matches!(walker.state, WalkState::Idle | WalkState::Arrived)
        && walker.intent == Intent::Stand
        && (planner.is_content() || walker.corridor.is_none() && !planner.is_waiting())
        && planner.keep_outs.is_empty()
        && walker.gates.as_ref().is_none_or(|gates| gates.visits.is_empty())
        && conduct.blamed.is_none();
    let seconds = match is_done && !needs_looks {
        true if walker.has_loose_ends(now.view.revision()) => nap(walker.lot),
        true => SLEEP * (0.5 + walker.lot),
        false => walker.until_tick,
    };
    (conduct.push == Vec2::ZERO && walker.velocity == Vec3::ZERO && !conduct.shows_lane())
        .then(|| Plan { kind: Kind::Asleep, seconds, ..Plan::default() })
}

/// A walk with no need to brake.
#[inline]
fn plan_walk(
    now: &Situation,
    (walker, conduct): (&Navigator, &Conduct),
    premises: &Premises,
    feet: Vec3,
    safe_for: f32,
) -> Option<Plan> {
    let (view, wish, velocity) = (&now.view, &conduct.wish, conduct.push);
    let Intent::Follow(to_stop) = walker.intent else { return None };
    if walker.gates.as_ref().is_some_and(|gates| !gates.leaves.is_empty() || gates.stop.is_some()) {
        return None;
    }
    let braking = wish.speed * wish.speed / (2.0 * now.gait.acceleration);
    let to_braking = |metres: f32| metres - braking - now.gait.arrival_distance;
    // Even a sharp corner is taken at the speed that a swing allows.
    let metres = match walker.corridor.as_ref().and_then(Corridor::heading_after) {
        Some(_) => wish.reach - (braking - SWING).max(0.0),
        None => to_braking(wish.reach),
    };
    let seconds = metres.min(to_braking(to_stop)) / wish.speed - 2.0 * now.seconds;
    if !(seconds > now.seconds && wish.speed == walker.top_speed(now)) {
        return None;
    }
    let stride = wish.speed.max(walker.velocity.length()) * 2.0 * now.seconds;
    if let Some(clearing) = walker.clearing().filter(|open| open.depth_at(feet.xz()) > stride) {
        let needs_sight = premises.goal.is_some_and(|goal| goal.2);
        let leg = OpenLeg::new(now, walker, conduct, *clearing, needs_sight);
        return Some(Plan { kind: Kind::Free, seconds, rise: 0.0, leg });
    }
    let seconds = seconds.min(walker.until_tick).min(safe_for);
    let is_up_to_speed =
        walker.velocity.xz().distance_squared(velocity) < 1e-4 * velocity.length_squared();
    if !(seconds > now.seconds && is_up_to_speed) {
        return None;
    }
    let (here, delta) = (walker.here(now)?, view.in_units(velocity * seconds));
    let (area, mut is_level) = (here.cell.area(), here.cell.is_level());
    let end = view
        .graph
        .trace_quads(here, delta, flag::UNEVEN, |quad| is_level &= quad.corner.is_level())
        .ok()?;
    let rise_after = |delta| view.height_at(view.slide(here, delta)) - feet.y;
    let rise = if is_level { 0.0 } else { rise_after(delta) };
    let is_even =
        |thirds: i64| (rise_after(delta * thirds / 3) - rise * thirds as f32 / 3.0).abs() <= EVEN;
    (end.area() == area && (is_level || is_even(1) && is_even(2))).then(|| Plan {
        seconds,
        rise: rise / seconds,
        ..Plan::default()
    })
}

impl Navigator {
    /// Whether only a tick, or something from outside, would change its mind.
    #[inline]
    fn is_steady(&self) -> bool {
        matches!(self.ground, Ground::On(_))
            && self.is_where_told
            && !self.is_arriving
            && (self.state != WalkState::Waiting || self.planner.is_waiting())
            && self.intent != Intent::Coast
            && self.crossing.is_none()
            && !(self.has_news() || self.planner.has_answer())
            && self.next_link().is_none()
            && self.goal.is_none_or(|goal| goal.is_still())
    }
}

impl Conduct {
    /// Whether nothing of it is timed by the frame, and it has no claim to renew.
    #[inline]
    fn is_steady(&self) -> bool {
        self.retreat.is_none()
            && self.wriggle.is_none()
            && !self.is_in_chain
            && self.tide.is_none()
            && self.dispersal.is_none()
            && self.wait.cornered.is_none()
    }
}
