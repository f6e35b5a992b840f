//! What a walker among others decides only on a tick.

use glam::{Vec2, Vec3Swizzles};

use super::{
    anticipation::{HORIZON, keep_right, queueing, swerve},
    bottleneck::find_bottleneck,
    conduct::Conduct,
    cram::Cram,
    give_way::Wait,
    gridlock::BackOff,
    member::{Member, NEAR_CORNER, Role},
    neighbors::{Neighbor, Neighbors},
    refuge::RefugeSearch,
    retreat::{Reason, Retreat, bearing_down, caught_by},
    standing::Halt,
    tide::is_stranded,
    wriggle::Wriggle,
};
use crate::agent::{
    navigator::{Hindrance, Intent, Navigator, TICK},
    planner::Need,
    situation::Situation,
    state::WalkState,
};

/// Seconds of walking that a heading must be clear of walls for.
pub const WALL_HORIZON: f32 = 0.25;

/// The way that its route takes a little further on.
#[inline]
fn course_ahead(walker: &Navigator) -> Option<Vec2> {
    walker.corridor.as_ref()?.course_after(NEAR_CORNER / 2.0)
}

impl Conduct {
    pub fn look_around(&mut self, now: &Situation, walker: &mut Navigator, near: &Neighbors) {
        self.swerve = None;
        self.keep_right = keep_right(near);
        let nears_corner = self.retreat.is_none() && (1e-3..NEAR_CORNER).contains(&self.wish.reach);
        let course = if nears_corner { course_ahead(walker) } else { None };
        self.course = course.unwrap_or(self.wish.heading);
        self.has_turned_back = walker.has_turned_back();
        let is_under_way = self.wish.speed > 0.0 && self.retreat.is_none();
        self.bottleneck = is_under_way.then(|| find_bottleneck(now, walker, near)).flatten();
        self.note_company(near, now.seconds);
        self.mind_tide(now, walker, near);
        self.queueing =
            if course.is_some() || walker.next_link().is_some() { 1.0 } else { queueing(near) };
        if !walker.planner.keep_outs.is_empty() {
            self.standoff.detours.forget_those_gone(near, walker);
        }
        self.mind_cram(walker, near);
        let mut stopped_by = None;
        if !near.all().is_empty() || self.retreat.is_some() {
            if near.me.role == Role::Walking {
                self.wait.note_pressure(near.me, self.borrowed);
            }
            self.mind_gridlock(now, walker, near);
            if self.presses_on(walker) {
                self.impasse.mind(now, near, walker);
                if near.me.is_cornered {
                    self.claim_way_out(now, walker, near.crowd, near.me);
                }
            }
            let is_stranded = is_stranded(near);
            let may_retreat = self.retreat.is_some()
                || self.is_waiting
                || is_stranded
                || self.standoff.detours.wedged_going.is_some()
                || caught_by(near, self.borrowed).is_some()
                || bearing_down(now.body_size(), near, &self.wait).is_some();
            if may_retreat && let Some(here) = walker.here(now) {
                self.give_way(&RefugeSearch { now, here, near }, walker, is_stranded);
            }
            self.mind_hook(now, walker, near);
            if let Some(retreat) = &self.retreat {
                self.wait.contest(walker.lot);
                stopped_by = Some(retreat.from);
            } else if matches!(walker.intent, Intent::Follow(_))
                && walker.state != WalkState::Arrived
                && !self.is_waiting
                && !self.ebbs()
            {
                stopped_by = self.standoff.judge(now, near, walker).map(|body| body.id);
            }
            // There is no going round those who wait for their turn.
            let is_merging = self.bottleneck.is_some() && self.keep_right == 0.0;
            if self.wish.speed > 0.0 && self.retreat.is_none() && !is_merging {
                self.swerve = self.anticipate(now, walker, near);
            }
        }
        if near.all().is_empty() {
            self.standoff.detours.wedged_going = None;
        }
        if stopped_by.is_none() || self.retreat.is_some() {
            self.standoff.halt = Halt::None;
        }
        let stopped = stopped_by.map(|by| Hindrance { by, is_waiting: self.retreat.is_none() });
        walker.hindrance =
            stopped.or(self.blamed.map(|(by, _)| Hindrance { by, is_waiting: false }));
    }

    /// Whether it wants to get on, and has not chosen to wait.
    #[inline]
    pub fn presses_on(&self, walker: &Navigator) -> bool {
        matches!(walker.intent, Intent::Follow(_))
            && walker.state != WalkState::Arrived
            && self.standoff.halt == Halt::None
            && walker.stop().is_none()
    }

    /// Notes who is near, and whether it has to contest its way with them.
    #[inline]
    pub fn note_company(&mut self, near: &Neighbors, seconds: f32) {
        self.blamed =
            self.blamed.map(|(id, left)| (id, left - TICK)).filter(|(_, left)| *left > 0.0);
        let (me, is_near_corner) = (near.me, self.wish.reach < NEAR_CORNER);
        let may_back_out = |other: &Neighbor| {
            let body = other.body;
            body.is_retreating
                | body.is_stalled
                | body.is_cornered
                | (is_near_corner && (body.role != Role::Walking) | me.opposes(body))
        };
        self.is_in_tight_spot = self.retreat.is_some() || near.has(may_back_out);
        let leads = |other: &Neighbor| {
            let body = other.body;
            let is_in_stream =
                body.role == Role::Walking && !body.is_retreating && me.goes_with(body);
            is_in_stream && me.is_behind(body) && other.toward.dot(me.heading) > 0.0
        };
        self.is_following =
            me.is_stalled && !me.is_frozen() && near.within(me.radius / 2.0).any(leads);
        self.wait.look_around(near, seconds);
    }

    #[inline]
    fn backs_out_of_gridlock(&self) -> bool {
        self.retreat.as_ref().is_some_and(|retreat| retreat.reason == Reason::Gridlock)
    }

    #[inline]
    fn tries_to_move(&self, walker: &Navigator, me: &Member) -> bool {
        me.role == Role::Walking
            && self.wish.speed > 0.0
            && walker.stop().is_none()
            && !self.is_waiting
    }

    #[inline]
    fn mind_cram(&mut self, walker: &Navigator, near: &Neighbors) {
        if !near.me.may_be_crammed() {
            self.cram = Cram::default();
        } else if self.tries_to_move(walker, near.me) {
            self.cram.tick(near, self.gridlock.is_shut_in());
        }
    }

    #[inline]
    fn mind_gridlock(&mut self, now: &Situation, walker: &Navigator, near: &Neighbors) {
        let (walks, size) = (near.me.role == Role::Walking, now.body_size());
        let is_trying = self.tries_to_move(walker, near.me);
        let may_join = walks && !self.backs_out_of_gridlock();
        let plan = (self.gridlock.judge(near, size, is_trying))
            .or_else(|| may_join.then(|| BackOff::along_with(near, size))?);
        let Some(plan) = plan else { return };
        let course = course_ahead(walker).unwrap_or(self.course);
        if let Some(here) = walker.here(now)
            && let Some(retreat) =
                Retreat::from_gridlock(&RefugeSearch { now, here, near }, plan, course)
        {
            (self.retreat, self.wait) = (Some(retreat), Wait::default());
        }
    }

    /// Has it wriggle if its retreat gets nowhere.
    #[inline]
    fn mind_hook(&mut self, now: &Situation, walker: &Navigator, near: &Neighbors) {
        let backs_out = self.wish.speed > 0.0 && self.wriggle.is_none();
        if let Some(retreat) = self.retreat.as_ref().filter(|_| backs_out)
            && self.gridlock.is_hooked(near.me, now.body_size(), retreat.reason != Reason::Wedged)
            && let Some(here) = walker.here(now)
        {
            let search = RefugeSearch { now, here, near };
            self.wriggle = Wriggle::plan(&search, retreat.way_out(walker.feet));
            // With no way back, it may be that the way on is open.
            if self.gridlock.is_hooked_again()
                && self.wriggle.as_ref().is_none_or(|back| !back.leads_out)
                && let Some(course) = course_ahead(walker)
                && let Some(on) = Wriggle::plan(&search, course).filter(|on| on.leads_out)
            {
                (self.wriggle, self.retreat) = (Some(on), None);
            }
        }
    }

    /// Ends, mends or begins a retreat.
    fn give_way(&mut self, search: &RefugeSearch, walker: &mut Navigator, is_stranded: bool) {
        self.retreat.take_if(|retreat| {
            let is_moot = match retreat.reason {
                Reason::Link => !self.is_waiting,
                // Someone with a better right than the one that it gives way to wants it elsewhere.
                _ => self
                    .borrowed
                    .is_some_and(|rank| rank.nearness == -1 && rank.urgency > retreat.rank.urgency),
            };
            let is_over = is_moot || !retreat.goes_on(search, &mut self.wait);
            if is_over && retreat.reason == Reason::Wedged {
                walker.planner.want(Need::Detour);
            }
            is_over
        });
        let wedged_going = self.standoff.detours.wedged_going.take();
        let from_gap = || Retreat::from_gap(search, wedged_going?);
        let from_link = || {
            let ((_, mouth, _), (by, _)) =
                walker.next_link().zip(self.blamed).filter(|_| self.is_waiting)?;
            Retreat::from_link(search, mouth, by)
        };
        let from_trap = || {
            let (by, rank) = caught_by(search.near, self.borrowed)?;
            Retreat::from_trap(search, by, rank)
        };
        let with_tide = || Retreat::with_tide(search, self.blamed.filter(|_| is_stranded)?.0);
        let from_walker = || {
            // One who stands only until its path comes would take those who follow it for comers.
            if walker.state == WalkState::Waiting && search.near.me.role != Role::Walking {
                return None;
            }
            let other = bearing_down(search.now.body_size(), search.near, &self.wait)?;
            let (stalled, was_locked) = (walker.progress.stalled, self.gridlock.has_backed_off());
            let has_tried_all = self.impasse.is_lasting();
            Retreat::from_walker(search, other, &mut self.wait, stalled, was_locked, has_tried_all)
        };
        if self.retreat.is_none() {
            let forced = from_link().or_else(from_trap).or_else(with_tide);
            self.retreat = forced.or_else(from_walker).or_else(from_gap);
        }
    }

    fn anticipate(&self, now: &Situation, walker: &Navigator, near: &Neighbors) -> Option<Vec2> {
        let (view, wish) = (&now.view, &self.wish);
        // Nobody beyond its goal, or far beyond its corner, is in its way.
        let Intent::Follow(to_stop) = walker.intent else { return None };
        // Some corners have to be all but touched. One who swerves each time would go to and fro past that.
        if near.me.is_bogged && wish.reach < now.body_size() && !self.standoff.is_skirting {
            return None;
        }
        let metres = to_stop.min(wish.reach + 2.0 * now.body_size());
        let probe = (wish.speed * WALL_HORIZON).min(wish.reach);
        let is_open = |heading: Vec2| {
            let trace = |here| view.graph.trace(here, view.in_units(heading * probe));
            walker.is_clear_to(walker.feet.xz() + heading * probe)
                || walker.here(now).and_then(trace).is_some()
        };
        if self.standoff.is_skirting {
            let going = wish.heading.perp_dot(near.me.velocity);
            let side = if going.abs() > 0.2 { going.signum() } else { (walker.lot - 0.5).signum() };
            return Some(wish.heading.perp() * side).filter(|heading| is_open(*heading));
        }
        swerve(near, wish, self.keep_right, HORIZON.min(metres / wish.speed), false, is_open)
    }
}
