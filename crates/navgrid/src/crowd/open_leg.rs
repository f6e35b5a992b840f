//! Ticks on open ground, far from any corner, at which a walker has only its neighbours to mind.
//!
//! Such a tick reads neither the grid nor the corridor, and so does not end a cruise.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    anticipation::{HORIZON, keep_right, queueing, swerve},
    conduct::Conduct,
    making_room::Dispersal,
    member::{Member, NEAR_CORNER},
    neighbors::{Neighbor, Neighbors},
    outlook::WALL_HORIZON,
    presence::SLOWED,
    refuge::room_needed,
    retreat::bearing_down,
};
use crate::{
    agent::{navigator::Navigator, review::Lull, situation::Situation, steering::Wish},
    build::change_log::ChangeLog,
    graph::clearing::Clearing,
    lattice::bounds::Bounds,
};

/// The most seconds between two ticks at which a walker thinks.
const LONGEST: f32 = 2.0;
/// The share of its pace that a walker must make good, for [`SLOWED`] not to be reached unnoticed.
const BRISK: f32 = 0.65;
/// With no more than this many in sight, a walker has room to spare.
const FEW: usize = 7;

/// The part of the way to a corner that lies in a clearing.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpenLeg {
    pub clearing: Clearing,
    corner: Vec2,
    /// Metres short of the corner at which the walker may have to stop.
    short_by: f32,
    /// Metres to the corner, or to that stop, within which every tick needs thought.
    near: f32,
    /// Metres ahead that must be open, for the walker to have no need of a glance.
    glance: f32,
    lull: Lull,
}

impl OpenLeg {
    /// For a walker that has just taken a step in `clearing`.
    pub fn new(
        now: &Situation,
        walker: &Navigator,
        conduct: &Conduct,
        clearing: Clearing,
        needs_sight: bool,
    ) -> Self {
        let corner = walker.corridor.as_ref().map_or(Vec2::ZERO, |way| way.corner().xz());
        let near = now.notice_at(conduct.wish.speed).max(NEAR_CORNER);
        let is_easy = conduct.wish.reach > near
            && !needs_sight
            && walker.progress.stalled < SLOWED
            && conduct.bottleneck.is_none()
            && conduct.standoff.is_calm()
            && conduct.wait.is_calm();
        Self {
            clearing,
            corner,
            short_by: corner.distance(walker.feet.xz()) - conduct.wish.reach,
            near,
            glance: now.glance() / 2.0,
            lull: is_easy.then(|| walker.lull(now, &clearing)).flatten().unwrap_or_default(),
        }
    }

    /// How one at `feet` would go if it were alone.
    #[inline]
    pub fn wish(&self, feet: Vec2, speed: f32) -> Wish {
        let (heading, distance) = (self.corner - feet).normalize_and_length();
        Wish { heading, speed, reach: distance - self.short_by }
    }

    /// Whether a tick `elapsed` seconds into the leg needs no thought, as far as the ground goes.
    /// `margin` is the metres within which the walker stays until the next one.
    #[inline]
    pub fn is_open(
        &self,
        me: &Member,
        elapsed: f32,
        margin: f32,
        (revision, changes): (u64, &ChangeLog),
    ) -> bool {
        let wish = self.wish(me.position(), me.pace);
        let is_quiet = || {
            let around = Bounds::around(me.feet, Vec3::splat(margin + me.pace * WALL_HORIZON));
            let ahead = me.feet + (wish.heading * self.near).extend(0.0).xzy();
            changes.is_quiet(self.lull.revision..revision, &around.union(Bounds::new(ahead, ahead)))
        };
        elapsed < self.lull.seconds.min(LONGEST)
            && wish.reach > self.near
            && me.velocity.dot(wish.heading) > BRISK * me.pace
            && self.clearing.contains(me.position() + wish.heading * self.glance)
            && (revision == self.lull.revision
                || elapsed < self.lull.seconds_if_changed && is_quiet())
    }
}

impl Conduct {
    /// A tick on an open leg. If someone near needs thought, it is false and changes nothing.
    #[inline]
    pub fn look_ahead(&mut self, leg: &OpenLeg, near: &Neighbors, size: f32, seconds: f32) -> bool {
        let (me, feet) = (near.me, near.me.position());
        let lacks_room = |other: &Neighbor| {
            let aside = other.body.heading.perp() * room_needed(me, other.body);
            !(leg.clearing.contains(feet + aside) || leg.clearing.contains(feet - aside))
        };
        let (wish, side) = (leg.wish(feet, me.pace), keep_right(near));
        let has_room = near.all().len() <= FEW;
        let heading = swerve(near, &wish, side, HORIZON, has_room, |_| true);
        let is_open = |heading| leg.clearing.contains(feet + heading * wish.speed * WALL_HORIZON);
        if !heading.is_none_or(is_open)
            || Dispersal::is_due(near)
            || bearing_down(size, near, &self.wait).is_some_and(lacks_room)
            || !self.standoff.goes_by(near, size)
        {
            return false;
        }
        (self.wish, self.course, self.swerve) = (wish, wish.heading, heading);
        (self.keep_right, self.queueing) = (side, queueing(near));
        self.note_company(near, seconds);
        true
    }
}
