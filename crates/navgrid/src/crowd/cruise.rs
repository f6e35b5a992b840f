//! The frames in which a walker only goes on, or stays where it is.
//!
//! Most frames of most walkers are such. They read neither the grid nor the navigator, which catches
//! up when the cruise is over.

use std::hint::select_unpredictable;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    conduct::{Conduct, Frame},
    contact::{follow_queue, keep_apart},
    cruise_plan::{Kind, Plan, Premises, nap},
    lane::NO_LANE,
    member::{Member, Role},
    neighbors::{Crowd, Neighbors},
    open_leg::OpenLeg,
    roster::Receipt,
    stride::NO_WALLS,
};
use crate::{
    agent::{
        foothold::Foothold,
        navigator::{Ground, Navigator, Step, TICK},
        situation::Situation,
        steering::accelerate,
    },
    build::change_log::ChangeLog,
    lattice::bounds::Bounds,
    prefetch::prefetch,
};

/// In the order of how often they are read.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Cruise {
    /// The seconds that it has lasted, that it lasts with no further check, and of the latest frame.
    elapsed: f32,
    lasts: f32,
    seconds: f32,
    /// Seconds within which nobody can touch the body.
    safe_for: f32,
    /// The revision up to which nothing has changed within `margin` metres.
    revision: u64,
    kind: Kind,
    /// Whether this frame is part of it, and whether the navigator has yet to catch up.
    pub is_on: bool,
    is_ahead: bool,
    is_contested: bool,
    /// Those of a batch have equal urgencies, bit for bit, so it is added up frame by frame.
    urgency: f32,
    /// Its index in this frame's crowd, if it joins that.
    pub own: Option<u32>,
    shows_lane: bool,
    /// Whether the member has changed by more than a cruise does since it last joined, and its receipt for that.
    pub has_changed: bool,
    receipt: Receipt,
    margin: f32,
    rise: f32,
    /// The seconds into a sleep at which it next feels for a body that overlaps its own.
    next_feel: f32,
    /// The seconds into it at which the next tick is, at which it ends at the latest, and up to which
    /// the conduct has been aged.
    next_tick: f32,
    ends: f32,
    aged: f32,
    /// It holds the body's place and velocity.
    pub member: Member,
    size: f32,
    leg: OpenLeg,
    pub premises: Premises,
}

impl Cruise {
    /// Begins one after a step, if the next frames need no thought.
    #[inline]
    pub fn begin(&mut self, now: &Situation, walker: &Navigator, conduct: &Conduct) {
        let Some(Step { feet, .. }) = walker.step else { return };
        let minds_others = conduct.member.is_some() && !conduct.is_fixed(now, walker);
        let safe_for = if minds_others { conduct.time_alone() } else { f32::INFINITY };
        let Some(Plan { kind, seconds, rise, leg }) =
            Plan::of(now, (walker, conduct), &self.premises, feet, safe_for)
        else {
            return;
        };
        let mut member = Member { feet, has_moved: false, ..conduct.describe(now, walker) };
        if kind == Kind::Straight {
            member.velocity = member.push;
        }
        *self = Self {
            elapsed: 0.0,
            lasts: if kind == Kind::Free { 0.0 } else { seconds },
            seconds: now.seconds,
            safe_for,
            revision: now.view.revision(),
            kind,
            is_on: false,
            is_ahead: false,
            is_contested: conduct.wait.is_contested(),
            urgency: conduct.wait.urgency,
            own: conduct.member,
            shows_lane: member.role == Role::Walking && conduct.shows_lane(),
            has_changed: true,
            receipt: Receipt::NONE,
            margin: 2.0 * now.body_size() + conduct.wish.speed * seconds.min(TICK),
            rise,
            next_feel: nap(member.lot),
            next_tick: walker.until_tick,
            ends: seconds,
            aged: 0.0,
            member,
            size: now.body_size(),
            leg,
            premises: self.premises,
        };
    }

    pub fn end(&mut self) {
        (self.lasts, self.ends) = (0.0, 0.0);
    }

    #[inline]
    pub fn feet(&self) -> Vec3 {
        self.member.feet
    }

    /// The velocity of the latest step, if the navigator does not know it yet.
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
        self.is_on = (self.elapsed + seconds < self.lasts
            || self.kind == Kind::Free
                && self.elapsed + seconds < self.ends
                && self.lengthen(revision, changes, seconds))
            && (self.revision == revision || self.is_undisturbed(revision, changes));
        if self.is_on {
            if self.revision != revision && self.kind == Kind::Asleep {
                self.lasts = self.lasts.min(self.elapsed + nap(self.member.lot));
            }
            (self.revision, self.seconds) = (revision, seconds);
        }
        self.is_on
    }

    /// Whether this frame's step will look at the neighbours.
    #[inline]
    pub fn is_about_to_mingle(&self) -> bool {
        let is_due =
            (self.safe_for <= self.seconds) | (self.elapsed + self.seconds >= self.next_tick);
        (self.kind == Kind::Free) & (self.seconds > 0.0) & is_due
    }

    #[inline]
    fn is_undisturbed(&self, revision: u64, changes: &ChangeLog) -> bool {
        let around = Bounds::around(self.feet(), Vec3::splat(self.margin));
        changes.is_quiet(self.revision..revision, &around)
    }

    /// Has a free cruise last up to the clearing's rim, or to the next tick that has not been found
    /// to need no thought. Says whether that covers the frame.
    fn lengthen(&mut self, revision: u64, changes: &ChangeLog, seconds: f32) -> bool {
        let (me, then) = (&self.member, self.elapsed + seconds);
        let passes_tick =
            then >= self.next_tick && self.leg.is_open(me, then, self.margin, (revision, changes));
        let to_rim = self.leg.clearing.depth_at(me.position()) / me.pace.max(me.velocity.length());
        let tick = self.next_tick + if passes_tick { TICK } else { 0.0 };
        self.lasts = self.ends.min(tick).min(self.elapsed + to_rim);
        then < self.lasts
    }

    /// `add_lane` gives the crowd its corners, which stay the same throughout.
    #[inline(always)]
    pub fn join(&mut self, crowd: &mut Crowd, add_lane: impl FnOnce(&mut Crowd) -> [u32; 2]) {
        let Some(own) = &mut self.own else { return };
        *own = crowd.members.len() as u32;
        crowd.has_sleepers |= self.kind == Kind::Asleep;
        let is_kept = crowd.members.is_next(self.receipt);
        if is_kept && !self.has_changed {
            return match self.kind {
                Kind::Asleep => crowd.members.keep_next(),
                _ => crowd.members.move_next(&self.member),
            };
        }
        if !self.shows_lane {
            self.member.corners = NO_LANE;
        } else if !is_kept || self.member.corners == NO_LANE {
            self.member.corners = add_lane(crowd);
        }
        (self.receipt, self.has_changed) = (crowd.members.add(&self.member), false);
    }

    #[inline(always)]
    pub fn step(&mut self, conduct: &mut Conduct, crowd: &Crowd) -> Vec3 {
        let (seconds, mingles) = (self.seconds, self.is_about_to_mingle());
        (self.is_on, self.is_ahead) = (false, true);
        (self.elapsed, self.safe_for, self.urgency) =
            (self.elapsed + seconds, self.safe_for - seconds, self.urgency + seconds);
        if self.kind == Kind::Asleep {
            if self.safe_for <= seconds
                && (crowd.is_astir_near(self.feet().xz())
                    || self.elapsed >= self.next_feel && self.feels_a_body(crowd))
            {
                self.end();
            }
            self.tell_urgency();
            return self.feet();
        }
        if mingles {
            self.mingle(conduct, crowd);
        } else {
            self.tell_urgency();
            if self.kind == Kind::Free && seconds > 0.0 && self.member.velocity != self.member.push
            {
                self.member.velocity = self.steered(self.member.push, None);
            }
        }
        if self.elapsed + seconds >= self.lasts {
            prefetch(&self.leg);
        }
        self.member.feet += self.member.velocity.extend(self.rise).xzy() * seconds;
        self.member.reach -= self.member.velocity.dot(self.member.heading) * seconds;
        self.feet()
    }

    /// One that grows, or joins the crowd where it stood, makes no stir.
    #[inline(never)]
    fn feels_a_body(&mut self, crowd: &Crowd) -> bool {
        let (me, mut is_felt) = (&self.member, false);
        self.next_feel = self.elapsed + nap(me.lot);
        crowd.visit_near(me.feet, me.height, me.radius, |index, _, _| {
            is_felt |= Some(index) != self.own;
        });
        is_felt
    }

    #[inline]
    fn tell_urgency(&mut self) {
        let (tells, told) = (
            self.is_contested & (self.member.role == Role::Walking),
            &mut self.member.rank.urgency,
        );
        *told = f32::from_bits(select_unpredictable(tells, self.urgency.to_bits(), told.to_bits()));
        self.has_changed |= tells & (self.kind == Kind::Asleep);
    }

    /// The member must still be as the others see it, or two could disagree on who gives way.
    #[inline(never)]
    fn mingle(&mut self, conduct: &mut Conduct, crowd: &Crowd) {
        // It arrives while the neighbours are looked for.
        prefetch(conduct);
        let (me, seconds) = (&self.member, self.seconds);
        let is_tick = self.elapsed >= self.next_tick;
        let Some(own) = self.own.filter(|own| (*own as usize) < crowd.members.len()) else {
            return self.go_alone(conduct, is_tick);
        };
        let mut near = Neighbors::none(crowd, me);
        let frame =
            Frame { gait: &self.premises.gait, top_speed: me.pace, size: self.size, seconds };
        let sight = frame.close_sight(me.pace, &near);
        match is_tick {
            true => near.find_ahead(own, frame.far_sight(me.pace).max(sight), sight),
            false => near.find(own, false, sight),
        }
        self.age(conduct);
        let has_looked = is_tick && conduct.look_ahead(&self.leg, &near, self.size, seconds);
        let preferred = follow_queue(&near, conduct.free_velocity(), seconds);
        conduct.push = conduct.keep_clear(&frame, &near, sight, preferred, NO_WALLS);
        self.member.velocity = self.steered(conduct.push, Some(&near));
        self.safe_for = conduct.time_alone();
        self.retell(conduct);
        if has_looked {
            self.next_tick += TICK;
        } else if is_tick {
            // It has the tick in the next frame, with all its wits.
            self.end();
        }
    }

    /// The same for one who avoids nobody. A tick only aims it at its corner again.
    fn go_alone(&mut self, conduct: &mut Conduct, is_tick: bool) {
        if is_tick {
            self.age(conduct);
            conduct.wish = self.leg.wish(self.member.position(), self.member.pace);
            conduct.push = conduct.wish.velocity();
            self.next_tick += TICK;
            self.retell(conduct);
        }
        self.member.velocity = self.steered(self.member.push, None);
    }

    /// Brings what is timed in the conduct up to date.
    #[inline]
    fn age(&self, conduct: &mut Conduct) {
        conduct.wait.catch_up(self.elapsed - self.aged, self.urgency);
        conduct.wish.reach = self.member.reach;
    }

    /// Takes over what a free cruise may have changed in the conduct, once that has been aged.
    #[inline]
    fn retell(&mut self, conduct: &Conduct) {
        let me = &mut self.member;
        (me.heading, me.reach, me.course) =
            (conduct.wish.heading, conduct.wish.reach, conduct.course);
        (me.push, me.keep_right, me.queueing) =
            (conduct.push, conduct.keep_right, conduct.queueing);
        (me.rank, me.is_making_room) =
            conduct.rank(&self.premises.gait, me.role, me.is_wedged, me.lot);
        (self.is_contested, self.urgency) = (conduct.wait.is_contested(), conduct.wait.urgency);
        let shows_lane = me.role == Role::Walking && conduct.shows_lane();
        self.has_changed |= std::mem::replace(&mut self.shows_lane, shows_lane) != shows_lane;
        self.aged = self.elapsed;
    }

    /// This frame's velocity, on the way to `push`.
    #[inline]
    fn steered(&self, push: Vec2, near: Option<&Neighbors>) -> Vec2 {
        let (before, seconds) = (self.member.velocity, self.seconds);
        let mut velocity =
            accelerate(before, push, f32::MAX, self.premises.gait.acceleration, seconds);
        if let Some(near) = near {
            velocity = keep_apart(near, velocity * seconds) / seconds;
        }
        let stops = push == Vec2::ZERO || velocity.dot(before) < 0.0;
        if stops { Vec2::ZERO } else { velocity }
    }

    /// Ends the cruise, and leaves the walker as if it had taken every step itself.
    #[inline]
    pub fn catch_up(&mut self, now: &Situation, walker: &mut Navigator, conduct: &mut Conduct) {
        let latest = self.feet_before().zip(self.velocity());
        let kind = std::mem::take(&mut self.kind);
        self.receipt = Receipt::NONE;
        (self.lasts, self.is_on, self.is_ahead, self.shows_lane) = (0.0, false, false, false);
        let (Some((before, velocity)), Some(step)) = (latest, walker.step) else { return };
        walker.skip_ticks(self.next_tick - walker.until_tick);
        walker.until_tick = self.next_tick - self.elapsed;
        self.age(conduct);
        conduct.safe_for = self.safe_for.min(2.0 * TICK);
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
