//! One walker's step among others.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    anticipation::HORIZON,
    contact::{COURTESY, follow_queue, make_way, seconds_clear},
    cram::Cram,
    give_way::Wait,
    gridlock::Gridlock,
    impasse::Impasse,
    making_room::{Dispersal, move_up, sidestep},
    member::Rank,
    neighbors::{Crowd, Neighbors},
    retreat::Retreat,
    standing::{Halt, Standoff, ahead},
    stride::{NO_WALLS, walls_at},
    tide::{Bearing, Tide, draw_back},
    wriggle::Wriggle,
};
use crate::agent::{
    gait::Gait,
    navigator::{Ground, Intent, Navigator, TICK},
    progress::Progress,
    situation::Situation,
    state::{BodyId, WalkState},
    steering::Wish,
};
use crate::graph::links::LinkId;

/// Seconds for which a body that was in the way is still blamed.
pub const BLAME: f32 = 0.6;
/// The most metres within which others are minded.
const FURTHEST_SIGHT: f32 = 6.0;

#[derive(Clone, Debug, Default)]
pub struct Conduct {
    pub id: BodyId,
    /// Its index in this frame's crowd, and the link that it has a claim on.
    pub member: Option<u32>,
    pub claimed: Option<LinkId>,
    /// Whether it has set out over links with no room to wait between them, and has more to cross.
    pub is_in_chain: bool,
    /// The last link of those, if a long walk with no room leads to it.
    pub end_of_chain: Option<LinkId>,
    pub has_landing: bool,
    /// Whether the game will carry it over its next link.
    pub expects_hand_over: bool,
    /// Seconds that bodies beside its link, or in its way back to the grid, have cost it.
    pub barred_for: f32,
    /// How it last wanted to go, and the velocity that it insisted on.
    pub wish: Wish,
    pub push: Vec2,
    pub course: Vec2,
    pub bottleneck: Option<Vec3>,
    pub keep_right: f32,
    pub queueing: f32,
    /// The heading that it takes in place of its own, and the velocity with which it makes way.
    pub swerve: Option<Vec2>,
    pub yielding: Option<Vec2>,
    /// Seconds within which nobody can touch it.
    pub safe_for: f32,
    /// The rank of one for whom it has to make room.
    pub borrowed: Option<Rank>,
    pub blamed: Option<(BodyId, f32)>,
    /// Whether it is near a corner, or near someone who backs out or may have to.
    pub is_in_tight_spot: bool,
    /// Whether it is stalled right behind someone who goes its way, and so is not the head of a jam.
    pub is_following: bool,
    /// Whether it waits for its turn at a link.
    pub is_waiting: bool,
    /// Whether the range of its goal leaves no room further in.
    pub is_innermost: bool,
    pub wait: Wait,
    pub dispersal: Option<Dispersal>,
    pub standoff: Standoff,
    pub gridlock: Gridlock,
    pub cram: Cram,
    pub impasse: Impasse,
    /// Whether it has given up on a jam, and makes for another way. It is told along with its new course.
    pub has_turned_back: bool,
    pub tide: Option<Tide>,
    pub bearing: Bearing,
    /// Seconds for which it has held up all who ebb before it.
    pub plugged_for: f32,
    pub retreat: Option<Box<Retreat>>,
    pub wriggle: Option<Box<Wriggle>>,
}

impl Conduct {
    #[inline]
    pub fn step(&mut self, now: &Situation, walker: &mut Navigator, crowd: &Crowd) -> Vec3 {
        let own = self.member.filter(|own| (*own as usize) < crowd.members.len());
        self.wait.pass_time(now.seconds);
        let lent =
            self.retreat.iter_mut().map(|retreat| &mut retreat.rank).chain(&mut self.borrowed);
        lent.for_each(|rank| *rank = rank.aged(now.seconds));
        self.safe_for -= now.seconds;
        self.dispersal.take_if(|dispersal| {
            dispersal.seconds -= now.seconds;
            dispersal.seconds < 0.0
        });
        if walker.crossing.is_some() || !matches!(walker.ground, Ground::On(_)) {
            return self.step_off_grid(now, walker, crowd);
        }
        self.barred_for = 0.0;
        let mut wish = walker.wish(now);
        // Whoever hears of the arrival finds the body there.
        if walker.is_arriving && walker.intent == Intent::Stand {
            (self.wish, self.push, self.safe_for) = (wish, Vec2::ZERO, 0.0);
            return walker.stand(wish, now.seconds);
        }
        let Some(own) = own.filter(|own| !crowd.members[*own as usize].is_fixed()) else {
            (walker.may_enter_link, walker.hindrance) = (true, None);
            (self.wish, self.push, self.retreat) = (wish, wish.velocity(), None);
            (self.bottleneck, self.tide, self.wriggle) = (None, None, None);
            self.cram = Cram::default();
            return self.advance(now, walker, wish, wish.velocity(), None);
        };
        let aim = wish;
        self.wait_for_link(now, walker, crowd, &mut wish);
        if let Some(retreat) = &mut self.retreat {
            wish = retreat.wish(walker.feet.xz(), walker.top_speed(now), now.seconds);
        } else if self.standoff.halt != Halt::None || self.ebbs() {
            wish.speed = 0.0;
        }
        let is_new_way = self.wish.speed == 0.0 || wish.heading.dot(self.wish.heading) < 0.95;
        if wish.speed > 0.0 && is_new_way {
            (self.safe_for, self.swerve) = (0.0, None);
            self.set_out(now, walker, crowd, &crowd.members[own as usize]);
        }
        self.wish = wish;
        if !walker.is_tick && self.safe_for > 0.0 {
            let wanted = self.yielding.unwrap_or(self.free_velocity());
            self.push = wanted;
            return self.advance(now, walker, aim, wanted, None);
        }
        let mut near = Neighbors::none(crowd, &crowd.members[own as usize]);
        let wanted = self.mingle(now, walker, own, &mut near);
        self.push = wanted;
        self.advance(now, walker, aim, wanted, Some(&near))
    }

    /// Looks at the neighbours, and returns the velocity to take among them.
    fn mingle(
        &mut self,
        now: &Situation,
        walker: &mut Navigator,
        own: u32,
        near: &mut Neighbors,
    ) -> Vec2 {
        let (wish, size) = (self.wish, now.body_size());
        let frame =
            Frame { gait: &now.gait, top_speed: walker.top_speed(now), size, seconds: now.seconds };
        let has_outlook = walker.is_tick && (wish.heading != Vec2::ZERO || self.retreat.is_some());
        let sight = frame.close_sight(wish.speed, near).max(if has_outlook {
            frame.far_sight(wish.speed)
        } else {
            0.0
        });
        near.find(own, self.has_landing, sight);
        self.dispersal = self.dispersal.or_else(|| Dispersal::begin(near, own, now.gait.speed));
        if let Some(Dispersal { velocity, .. }) = self.dispersal {
            (walker.progress, self.yielding, self.safe_for) =
                (Progress::default(), Some(velocity), 0.0);
            return velocity;
        }
        if walker.is_tick {
            self.look_around(now, walker, near);
        }
        if let Some(wriggle) = &mut self.wriggle {
            (self.yielding, self.safe_for) =
                (wriggle.velocity(walker.feet.xz(), frame.top_speed, now.seconds), 0.0);
            match self.yielding {
                Some(velocity) => return velocity,
                None => self.wriggle = None,
            }
        }
        let walls = if near.all().is_empty() { NO_WALLS } else { walls_at(now, walker) };
        let preferred = match wish.speed > 0.0 {
            true => follow_queue(near, self.free_velocity(), now.seconds),
            false if self.ebbs() => (sidestep(near) + draw_back(near)) * now.gait.speed,
            false if walker.state == WalkState::Arrived => {
                (sidestep(near) + move_up(near)) * now.gait.speed
            }
            false => sidestep(near) * now.gait.speed,
        };
        self.keep_clear(&frame, near, sight, preferred, walls)
    }

    #[inline]
    pub fn ebbs(&self) -> bool {
        self.tide.is_some_and(Tide::ebbs)
    }

    /// How it goes while it has nobody to make way for.
    #[inline]
    pub fn free_velocity(&self) -> Vec2 {
        self.swerve.unwrap_or(self.wish.heading) * self.wish.speed
    }

    /// Seconds for which it need not look at its neighbours.
    #[inline]
    pub fn time_alone(&self) -> f32 {
        if self.borrowed.is_some() { 0.0 } else { self.safe_for }
    }

    /// The velocity nearest to `preferred` that makes way for those within `sight`.
    #[inline]
    pub fn keep_clear(
        &mut self,
        frame: &Frame,
        near: &Neighbors,
        sight: f32,
        preferred: Vec2,
        walls: [Vec2; 2],
    ) -> Vec2 {
        let (me, seconds, walks) = (near.me, frame.seconds, self.wish.speed > 0.0);
        let (velocity, forced_by) = make_way(near, preferred, walls, seconds);
        let is_free = velocity == self.free_velocity();
        let velocity = if is_free { velocity } else { velocity.clamp_length_max(frame.top_speed) };
        self.borrowed = forced_by.and_then(|by| me.rank_from(by, frame.gait.mass, seconds));
        self.yielding = (!is_free).then_some(velocity);
        let in_the_way = || ahead(near, frame.size, |_| true).map(|other| other.body);
        if let Some(body) = forced_by.or_else(in_the_way).filter(|_| walks) {
            self.blamed = Some((body.id, BLAME));
        }
        // Those out of sight are at least that far off.
        let unseen = if near.is_full() { 0.0 } else { sight - 0.1 * me.radius };
        let nearest = near.all().first().map_or(unseen, |other| {
            unseen.min(other.gap - 0.1 * other.distance.min(2.0 * me.radius))
        });
        let closing = frame.closing(self.wish.speed, near);
        let clear_for = match closing > 0.0 || velocity != Vec2::ZERO {
            true if velocity != Vec2::ZERO && !is_active(self.wish.speed, near) => seconds,
            true if is_free && walks && !me.is_solid => {
                seconds_clear(near, velocity).min(unseen / closing)
            }
            true => nearest / closing,
            false => f32::INFINITY,
        };
        self.safe_for = (clear_for - seconds).min(2.0 * TICK);
        velocity
    }
}

/// What making way needs to know of a frame. None of it comes from the grid.
pub struct Frame<'f> {
    pub gait: &'f Gait,
    pub top_speed: f32,
    pub size: f32,
    pub seconds: f32,
}

#[inline]
fn is_active(pace: f32, near: &Neighbors) -> bool {
    pace > 0.0 || near.me.top_speed > 0.0
}

/// `pace` is the speed at which the walker wishes to go.
impl Frame<'_> {
    /// The greatest speed at which it and anyone else may close.
    #[inline]
    fn closing(&self, pace: f32, near: &Neighbors) -> f32 {
        let own = if is_active(pace, near) { self.gait.speed.max(pace) } else { 0.0 };
        own + near.crowd.top_speed
    }

    /// The metres within which others are minded on a tick.
    #[inline]
    pub fn far_sight(&self, pace: f32) -> f32 {
        (pace * HORIZON).clamp(2.0 * self.size, FURTHEST_SIGHT.max(2.0 * self.size))
    }

    /// The metres within which others are minded between ticks.
    #[inline]
    pub fn close_sight(&self, pace: f32, near: &Neighbors) -> f32 {
        let metres = self.closing(pace, near) * (COURTESY / 2.0).max(self.seconds);
        metres.min(FURTHEST_SIGHT * 2.0) + 0.25 * near.me.radius
    }
}
