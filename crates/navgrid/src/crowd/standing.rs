//! Bodies that stand in the way: a walker plans round them, waits for them, or settles beside them.

use glam::{Vec3, Vec3Swizzles};

use super::{
    contact::TOUCHING,
    detours::Detours,
    member::{Member, Role},
    neighbors::{Neighbor, Neighbors},
};
use crate::{
    agent::{
        corridor::Ending,
        navigator::{Navigator, TICK},
        situation::Situation,
    },
    trig,
};

/// The share of a disc that bodies cover when it is full.
const FULL: f32 = 0.72;
/// Seconds without progress after which a walker gives up on those that it cannot shift,
/// and on those that it can.
const BRIEFLY: f32 = 0.25;
const AT_LENGTH: f32 = 1.5;
/// Radii from its goal beyond which a walker goes round a lopsided gathering, for up to some seconds.
const WIDE: f32 = 12.0;
const SKIRTING: f32 = 2.0;
/// How often in a row a walker that was pushed off its goal pushes its way back.
const MOST_RETURNS: f32 = 8.0;
/// Radii from its goal beyond which that is not counted.
const CARRIED_OFF: f32 = 2.5;
/// Radii from a body on its goal within which it stays settled, whoever else comes between.
const BESIDE: f32 = 5.0;

/// Why a walker has stopped trying.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Halt {
    #[default]
    None,
    /// There is no way round a body, so it keeps its place in the queue.
    Queued,
    /// It is as near to its goal as there is room for.
    Settled,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Standoff {
    pub halt: Halt,
    /// The goal by which it has settled before. It then pushes nobody for a better place.
    settled_by: Option<Vec3>,
    /// Seconds for which it has gone round those at its goal, and whether it does now.
    skirted_for: f32,
    pub is_skirting: bool,
    pub detours: Detours,
}

/// The nearest body in a walker's way that is within `gap` and passes a test. Beside a wall, one that is
/// abreast may be wedging it.
#[inline]
pub fn ahead<'n, 'c>(
    near: &'n Neighbors<'c>,
    gap: f32,
    test: impl Fn(&Member) -> bool,
) -> Option<&'n Neighbor<'c>> {
    let me = near.me;
    let find = |gap: f32, cosine: f32| {
        near.within(gap).find(|other| other.toward.dot(me.heading) > cosine && test(other.body))
    };
    find(gap, 0.3).or_else(|| me.is_stalled.then(|| find(TOUCHING * me.radius, 0.0))?)
}

fn stands(body: &Member) -> bool {
    !matches!(body.role, Role::Landing | Role::Walking)
        && (body.is_still() || body.has_settled || body.is_queued)
}

impl Standoff {
    /// Whether it has nobody to wait for or to go round.
    #[inline]
    pub fn is_calm(&self) -> bool {
        self.halt == Halt::None && !self.is_skirting && !self.has_settled_before()
    }

    /// For one that [is calm](Self::is_calm): whether it stays so at a tick. If not, it has to [judge](Self::judge).
    #[inline]
    pub fn goes_by(&mut self, near: &Neighbors, size: f32) -> bool {
        let is_free = ahead(near, size / 2.0, stands).is_none();
        if is_free {
            self.detours.tick();
            self.go_on();
        }
        is_free
    }

    #[inline]
    fn go_on(&mut self) {
        self.halt = Halt::None;
        self.detours.go_on();
    }

    pub fn has_settled_before(&self) -> bool {
        self.settled_by.is_some()
    }

    /// Whether it only goes back to where it has been at rest, and pushes nobody for that.
    #[inline]
    pub fn is_returning(&self, walker: &Navigator) -> bool {
        self.has_settled_before()
            || walker.approach.arrived_at.is_some()
                && walker.approach.returns > MOST_RETURNS
                && walker.goal.is_some_and(|goal| goal.velocity().is_none())
    }

    /// Decides whether to go on, and returns the body that it has stopped for.
    pub fn judge<'c>(
        &mut self,
        now: &Situation,
        near: &Neighbors<'c>,
        walker: &mut Navigator,
    ) -> Option<&'c Member> {
        let (me, size, stalled) = (near.me, now.body_size(), walker.progress.stalled);
        self.detours.tick();
        if me.is_bogged {
            Detours::look_beyond(near, walker);
        }
        self.is_skirting = false;
        let has_company = self.has_settled_before()
            && near.all().iter().any(|other| other.body.shares_goal_with(me));
        self.settled_by = self
            .settled_by
            .filter(|by| has_company && me.goal.is_some_and(|goal| goal.distance(*by) < size));
        let gap = if self.halt == Halt::None { size / 2.0 } else { 1.5 * size };
        let stays = |body: &Member| stands(body) && me.cannot_shift(body);
        // With no way round, it waits for whoever bars its course, wherever its next corner lies.
        let bars = |other: &&Neighbor| stays(other.body) && other.toward.dot(me.course) > 0.0;
        let barring = near.within(gap).find(bars).filter(|_| walker.planner.is_shut_in());
        // A wall may turn it towards one that is not ahead, and to swerve from one may stop it well short.
        let beside = || near.within(size / 2.0).find(|other| stays(other.body));
        let further = || {
            let is_stuck = me.is_bogged && self.halt == Halt::None;
            let is_in_queue =
                || ahead(near, size / 2.0, |body| body.role == Role::Walking).is_some();
            (is_stuck && !is_in_queue()).then(|| ahead(near, 1.5 * size, stays).or_else(beside))?
        };
        let found = barring.or_else(|| ahead(near, gap, stands)).or_else(further);
        let Some(&Neighbor { body, .. }) = found else {
            self.go_on();
            return None;
        };
        let corridor = walker.corridor.as_ref()?;
        let (end, is_last_leg) = (corridor.end(), corridor.corner_after().is_none());
        let is_on_goal = matches!(corridor.ending, Ending::Point | Ending::Nearest)
            && is_last_leg
            && end.xz().distance(body.position()) < me.least_distance(body);
        let is_company = body.has_settled && body.shares_goal_with(me);
        let is_immovable = me.cannot_shift(body);
        // One that has been at its goal does not push off another that has since come to rest there.
        let has_been_there =
            walker.approach.arrived_at.is_some() && corridor.ending == Ending::Point;
        let is_taken = has_been_there && is_last_leg && is_taken(near, end);
        // One who has been carried off, and not just jostled, may push its way back at once.
        if end.xz().distance(me.position()) > CARRIED_OFF * me.radius {
            walker.approach.returns = walker.approach.returns.min(MOST_RETURNS);
        }
        // One who was jostled may after a while, if its place has stayed free.
        if self.halt == Halt::Settled && !is_taken {
            walker.approach.forgive(TICK);
        }
        let may_return = has_been_there && !is_taken && walker.approach.returns <= MOST_RETURNS;
        let is_free_again = may_return && !is_company;
        self.settled_by = self.settled_by.filter(|_| !is_free_again);
        // What it settled for may have gone, or its route may now end elsewhere.
        if self.halt == Halt::Settled
            && walker.approach.arrived_at.is_none()
            && !has_company
            && !is_barred_from(near, end)
        {
            (self.halt, self.settled_by) = (Halt::None, None);
        }
        let has_way = !is_immovable || !walker.planner.is_shut_in();
        if self.halt == Halt::Queued && has_way || is_free_again && !is_immovable {
            self.halt = Halt::None;
        }
        if self.halt == Halt::None {
            // One who waits for its turn at a link or a gate is meek too, but has yet to get there.
            let is_meek = me.role == Role::Meek && self.is_returning(walker);
            let is_full = is_company && is_full(near);
            let is_wide = end.xz().distance(me.position()) > WIDE * me.radius;
            self.is_skirting = is_company
                && is_wide
                && !is_full
                && !is_meek
                && stalled > BRIEFLY
                && self.skirted_for < SKIRTING;
            self.skirted_for += TICK * f32::from(self.is_skirting);
            let settles = is_taken
                || is_immovable && is_on_goal
                || is_meek && (stalled > BRIEFLY || is_on_goal || is_company)
                || is_company
                    && !is_immovable
                    && (stalled > AT_LENGTH && !self.is_skirting || is_full);
            if settles {
                self.halt = Halt::Settled;
            } else if is_immovable && walker.planner.is_shut_in() && stalled > BRIEFLY {
                self.halt = if is_company { Halt::Settled } else { Halt::Queued };
            }
        }
        if self.halt == Halt::Settled {
            self.settled_by = me.goal;
        }
        let wants_detour = match is_immovable {
            true => !is_on_goal && (stalled > BRIEFLY || is_company || self.halt != Halt::None),
            false => self.halt == Halt::None && !is_company && stalled > AT_LENGTH,
        };
        if wants_detour {
            self.detours.ask(near, body, is_company, walker);
        }
        (self.halt != Halt::None).then_some(body)
    }
}

fn is_taken(near: &Neighbors, place: Vec3) -> bool {
    let (me, mut is_taken) = (near.me, false);
    near.crowd.visit_near(place, me.height, 1.1 * me.radius, |_, other, distance| {
        let is_there = distance < me.comfortable_distance(other) && !std::ptr::eq(other, me);
        // Off its own goal, it will leave by itself.
        let stays =
            other.goal.is_some_and(|goal| goal.distance(place) < me.comfortable_distance(other));
        is_taken |= is_there && other.has_settled && stays;
    });
    is_taken
}

/// Whether a walker is beside a body that it cannot shift, and that stands on a place.
fn is_barred_from(near: &Neighbors, place: Vec3) -> bool {
    let (me, mut is_barred) = (near.me, false);
    near.crowd.visit_near(place, me.height, 1.1 * me.radius, |_, other, _| {
        let gap = other.position().distance(me.position()) - other.radius;
        is_barred |= stands(other) && me.cannot_shift(other) && gap < BESIDE * me.radius;
    });
    is_barred
}

/// Whether those who share a walker's goal have filled the ground that is nearer to it.
fn is_full(near: &Neighbors) -> bool {
    let (me, Some(goal)) = (near.me, near.me.goal) else { return false };
    let distance = me.position().distance(goal.xz());
    // In whole square centimetres, which add up to the same in any order.
    let mut covered = 0;
    near.crowd.visit_near(goal.with_y(me.feet.y), me.height, distance, |_, other, from_goal| {
        if from_goal < distance - me.radius / 2.0 && other.shares_goal_with(me) {
            covered += (other.radius * other.radius * 1e4) as u64;
        }
    });
    covered as f32 / 1e4 >= FULL * trig::squared((distance - me.radius).max(0.0))
}
