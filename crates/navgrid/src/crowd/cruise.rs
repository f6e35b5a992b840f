//! The frames between two ticks in which a walker only goes straight on, or stays where it is.
//!
//! Most frames of most walkers are such. They read one cache line, and neither the grid nor any
//! neighbour. The rest of the walker catches up when the cruise is over.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    conduct::{Conduct, Frame},
    contact::{follow_queue, keep_apart},
    member::{Member, Role},
    neighbors::{Crowd, Neighbors},
    stride::NO_WALLS,
};
use crate::{
    agent::{
        corridor::Ending,
        foothold::Foothold,
        gait::Gait,
        navigator::{Ground, Intent, Navigator, Step, TICK},
        situation::Situation,
        state::WalkState,
        steering::accelerate,
    },
    build::change_log::ChangeLog,
    graph::{tile::flag, view::Identity},
    lattice::bounds::Bounds,
    search::query::PathQuery,
};

/// Seconds for which one with nothing to do sleeps, unless something wakes it.
const NAP: f32 = 2.0;

/// Metres by which the ground may be off a straight slope.
const EVEN: f32 = 3e-3;

/// What a cruise holds for. Any change ends it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Premises {
    gait: Gait,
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
enum Kind {
    /// At one velocity along a line that was found open, with nobody to mind.
    #[default]
    Straight,
    /// Over a clearing, where it may speed up, turn and make way.
    Free,
    /// At rest, until someone moves nearby.
    Asleep,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Cruise {
    /// The seconds that it has lasted and may last, and those of the latest frame.
    elapsed: f32,
    lasts: f32,
    seconds: f32,
    /// Seconds within which nobody can touch the body.
    safe_for: f32,
    /// The revision up to which nothing has changed within `margin` metres.
    revision: u64,
    margin: f32,
    rise: f32,
    size: f32,
    /// Its index in this frame's crowd, if it joins that.
    pub own: Option<u32>,
    kind: Kind,
    /// Whether this frame is part of it, and whether the rest of the walker has yet to catch up.
    pub is_on: bool,
    is_ahead: bool,
    is_contested: bool,
    /// Those of a batch have equal urgencies, bit for bit, so it is added up frame by frame.
    urgency: f32,
    /// It holds the body's place and velocity.
    pub member: Member,
    pub premises: Premises,
}

impl Cruise {
    /// Begins one after a step, if the next frames need no thought.
    #[inline]
    pub fn begin(&mut self, now: &Situation, walker: &Navigator, conduct: &Conduct) {
        let is_steady = walker.is_steady() && conduct.is_steady();
        let Some(step) = walker.step.filter(|_| is_steady) else { return };
        let minds_others = conduct.member.is_some() && !conduct.is_fixed(now, walker);
        let safe_for = if minds_others { conduct.safe_for } else { f32::INFINITY };
        let planned = match conduct.wish.speed == 0.0 {
            true => self.plan_rest(walker, conduct, now.view.cell_size),
            false => plan_walk(now, walker, conduct, step.feet, safe_for),
        };
        let Some((kind, lasts, rise)) = planned else { return };
        let mut member =
            Member { feet: step.feet, has_moved: false, ..conduct.describe(now, walker) };
        if kind == Kind::Straight {
            member.velocity = member.push;
        }
        *self = Self {
            elapsed: 0.0,
            lasts: lasts.min(conduct.wait.steady_for()),
            seconds: now.seconds,
            safe_for,
            revision: now.view.revision(),
            margin: 2.0 * now.body_size() + conduct.wish.speed * lasts,
            rise,
            size: now.body_size(),
            own: conduct.member,
            kind,
            is_on: false,
            is_ahead: false,
            is_contested: conduct.wait.is_contested(),
            urgency: conduct.wait.urgency,
            member,
            premises: self.premises,
        };
    }

    fn plan_rest(
        &self,
        walker: &Navigator,
        conduct: &Conduct,
        cell_size: f32,
    ) -> Option<(Kind, f32, f32)> {
        let (planner, needs_looks) =
            (&walker.planner, self.premises.goal.is_some_and(|goal| goal.2 || goal.3));
        // One who has made do with the floor beside a blocked goal looks out for the goal to clear.
        let makes_do = walker.corridor.as_ref().is_some_and(|way| {
            way.ending == Ending::Point && way.end().xz().distance(way.goal.xz()) > cell_size / 2.0
        });
        let is_done = !makes_do
            && matches!(walker.state, WalkState::Idle | WalkState::Arrived)
            && walker.intent == Intent::Stand
            && (planner.is_content() || walker.corridor.is_none() && !planner.is_waiting())
            && planner.keep_outs.is_empty()
            && walker.gates.as_ref().is_none_or(|gates| gates.visits.is_empty())
            && conduct.blamed.is_none();
        // Naps differ in length, so that those who came to rest together do not wake together.
        let lasts =
            if is_done && !needs_looks { NAP * (0.5 + walker.lot) } else { walker.until_tick };
        (conduct.push == Vec2::ZERO && walker.velocity == Vec3::ZERO).then_some((
            Kind::Asleep,
            lasts,
            0.0,
        ))
    }

    pub fn end(&mut self) {
        self.lasts = 0.0;
    }

    #[inline]
    pub fn feet(&self) -> Vec3 {
        self.member.feet
    }

    /// The velocity of the latest step, if the rest of the walker does not know it yet.
    #[inline]
    pub fn velocity(&self) -> Option<Vec3> {
        self.is_ahead.then(|| self.member.velocity.extend(self.rise).xzy())
    }

    /// Likewise, where the body was before that step.
    #[inline]
    pub fn feet_before(&self) -> Option<Vec3> {
        self.velocity().map(|velocity| self.feet() - velocity * self.seconds)
    }

    /// Says whether the cruise covers a frame of `seconds`, in a grid at `revision`.
    #[inline]
    pub fn goes_on(&mut self, revision: u64, changes: &ChangeLog, seconds: f32) -> bool {
        let is_unchanged = || {
            let around = Bounds::around(self.feet(), Vec3::splat(self.margin));
            changes.is_quiet(self.revision..revision, &around)
        };
        self.is_on =
            self.elapsed + seconds < self.lasts && (self.revision == revision || is_unchanged());
        if self.is_on {
            (self.revision, self.seconds) = (revision, seconds);
        }
        self.is_on
    }

    #[inline]
    pub fn join(&mut self, crowd: &mut Crowd) {
        if let Some(own) = &mut self.own {
            *own = crowd.members.len() as u32;
            crowd.add(self.member);
            crowd.has_sleepers |= self.kind == Kind::Asleep;
        }
    }

    #[inline]
    pub fn step<'c>(&mut self, conduct: impl FnOnce() -> &'c mut Conduct, crowd: &Crowd) -> Vec3 {
        let seconds = self.seconds;
        (self.is_on, self.is_ahead) = (false, true);
        (self.elapsed, self.safe_for, self.urgency) =
            (self.elapsed + seconds, self.safe_for - seconds, self.urgency + seconds);
        if self.is_contested && self.member.role == Role::Walking {
            self.member.rank.urgency = self.urgency;
        }
        match self.kind {
            Kind::Asleep => {
                if self.safe_for <= seconds && crowd.is_astir_near(self.feet().xz()) {
                    self.end();
                }
                return self.feet();
            }
            Kind::Free if seconds == 0.0 => {}
            Kind::Free if self.safe_for <= 0.0 => self.mingle(conduct(), crowd),
            Kind::Free if self.member.velocity != self.member.push => self.steer(None),
            Kind::Free | Kind::Straight => {}
        }
        self.member.feet += self.member.velocity.extend(self.rise).xzy() * seconds;
        self.member.reach -= self.member.velocity.dot(self.member.heading) * seconds;
        self.feet()
    }

    #[inline(never)]
    fn mingle(&mut self, conduct: &mut Conduct, crowd: &Crowd) {
        let Some((own, me)) =
            self.own.and_then(|own| Some((own, crowd.members.get(own as usize)?)))
        else {
            return;
        };
        let (mut near, seconds) = (Neighbors::none(crowd, me), self.seconds);
        let frame =
            Frame { gait: &self.premises.gait, top_speed: me.pace, size: self.size, seconds };
        let sight = conduct.close_sight(&frame, &near);
        near.find(own, false, sight);
        let preferred = follow_queue(&near, conduct.free_velocity(), seconds);
        conduct.push = conduct.keep_clear(&frame, &near, sight, preferred, NO_WALLS);
        (self.member.push, self.safe_for) = (conduct.push, conduct.safe_for);
        self.steer(Some(&near));
        if !conduct.is_steady() {
            self.end();
        }
    }

    #[inline]
    fn steer(&mut self, near: Option<&Neighbors>) {
        let (Member { velocity: before, push, .. }, seconds) = (self.member, self.seconds);
        let mut velocity =
            accelerate(before, push, f32::MAX, self.premises.gait.acceleration, seconds);
        if let Some(near) = near {
            velocity = keep_apart(near, velocity * seconds) / seconds;
        }
        let stops = push == Vec2::ZERO || velocity.dot(before) < 0.0;
        self.member.velocity = if stops { Vec2::ZERO } else { velocity };
    }

    /// Ends the cruise, and leaves the walker as if it had taken every step itself.
    #[inline]
    pub fn catch_up(&mut self, now: &Situation, walker: &mut Navigator, conduct: &mut Conduct) {
        let latest = self.feet_before().zip(self.velocity());
        let kind = std::mem::take(&mut self.kind);
        (self.lasts, self.is_on, self.is_ahead) = (0.0, false, false);
        let (Some((before, velocity)), Some(step)) = (latest, walker.step) else { return };
        walker.until_tick -= self.elapsed;
        (conduct.safe_for, conduct.wish.reach) = (self.safe_for.min(2.0 * TICK), self.member.reach);
        if self.is_contested {
            conduct.wait.pass_time(self.elapsed);
            conduct.wait.urgency = self.urgency;
        }
        let seconds = step.seconds + self.elapsed - self.seconds;
        walker.note_progress(now, &Step { seconds, ..step }, before);
        let (view, mut feet) = (&now.view, self.feet());
        match (kind, &walker.ground) {
            (Kind::Free, Ground::On(foothold)) => {
                walker.ground = Ground::On(foothold.moved_to(view, feet.xz()));
                walker.has_strayed |=
                    (feet - step.feet).xz().perp_dot(step.wish.heading).abs() > 1e-3;
            }
            (Kind::Straight, Ground::On(foothold)) if let Some(from) = foothold.resolve(view) => {
                let delta = view.delta_to(from, feet);
                let end = view.slide(from, delta);
                walker.ground = Ground::On(Foothold::at(view, end));
                // If the grid has closed behind it, the body is ahead of its ground, as if pushed there.
                if end.fixed() - from.fixed() != delta {
                    feet = view.position(end);
                }
            }
            _ => {}
        }
        (walker.feet, walker.velocity) = (before, velocity);
        walker.step = Some(Step { feet, seconds: self.seconds, ..step });
    }
}

/// The kind, the seconds and the upward speed of a walk from `feet` with no need to brake.
#[inline]
fn plan_walk(
    now: &Situation,
    walker: &Navigator,
    conduct: &Conduct,
    feet: Vec3,
    safe_for: f32,
) -> Option<(Kind, f32, f32)> {
    let (view, wish, velocity) = (&now.view, &conduct.wish, conduct.push);
    let Intent::Follow(to_stop) = walker.intent else { return None };
    if walker.gates.as_ref().is_some_and(|gates| !gates.leaves.is_empty() || gates.stop.is_some()) {
        return None;
    }
    let braking = wish.speed * (wish.speed / (2.0 * now.gait.acceleration) + 2.0 * now.seconds);
    let room = wish.reach.min(to_stop) - braking - now.gait.arrival_distance;
    let lasts = walker.until_tick.min(room / wish.speed);
    if !(lasts > now.seconds && wish.speed == walker.top_speed(now)) {
        return None;
    }
    let speed = wish.speed.max(walker.velocity.length());
    if walker.clearing().is_some_and(|clearing| clearing.depth_at(feet.xz()) > speed * lasts) {
        return Some((Kind::Free, lasts, 0.0));
    }
    let lasts = lasts.min(safe_for);
    let is_up_to_speed =
        walker.velocity.xz().distance_squared(velocity) < 1e-4 * velocity.length_squared();
    if !(lasts > now.seconds && is_up_to_speed) {
        return None;
    }
    let (here, delta) = (walker.here(now)?, view.in_units(velocity * lasts));
    let (area, mut is_level) = (here.cell.area(), here.cell.is_level());
    let end = view
        .graph
        .trace_quads(here, delta, flag::UNEVEN, |quad| is_level &= quad.corner.is_level())
        .ok()?;
    let rise_after = |delta| view.height_at(view.slide(here, delta)) - feet.y;
    let rise = if is_level { 0.0 } else { rise_after(delta) };
    let is_even =
        |thirds: i64| (rise_after(delta * thirds / 3) - rise * thirds as f32 / 3.0).abs() <= EVEN;
    (end.area() == area && (is_level || is_even(1) && is_even(2))).then_some((
        Kind::Straight,
        lasts,
        rise / lasts,
    ))
}

impl Navigator {
    /// Whether only a tick, or something from outside, would change its mind.
    #[inline]
    fn is_steady(&self) -> bool {
        matches!(self.ground, Ground::On(_))
            && self.is_where_told
            && !self.is_arriving
            && self.state != WalkState::Waiting
            && self.intent != Intent::Coast
            && self.crossing.is_none()
            && !(self.has_news() || self.planner.has_answer())
            && self.next_link().is_none()
            && self.goal.is_none_or(|goal| goal.is_still())
    }
}

impl Conduct {
    /// Whether nothing of it is timed by the frame.
    #[inline]
    fn is_steady(&self) -> bool {
        !self.shows_lane()
            && self.retreat.is_none()
            && self.borrowed.is_none()
            && self.dispersal.is_none()
    }
}
