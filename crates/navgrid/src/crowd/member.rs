//! What each body tells the others, and who gives way to whom.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    cram::Packing,
    tide::{Bearing, Tide},
};
use crate::agent::state::BodyId;

/// The shares of two radii at which bodies start to make room, and that they do not walk into.
const YIELDING: [f32; 2] = [1.0, 0.92];
/// The same for solid bodies. Character controllers keep a small gap of their own.
const SOLID: [f32; 2] = [1.1, 1.03];
/// Walkers whose headings have a smaller dot product than this are opposed.
const OPPOSED: f32 = -0.5;
/// Metres within which a corner bears on who goes first.
pub const NEAR_CORNER: f32 = 4.0;
/// How much of a way round a corner counts against being ahead.
const DETOUR_SHARE: f32 = 0.55;
/// The most bodies that a rank is passed on through.
const MOST_PASSES: i32 = 12;
/// Ticks without news after which a jam is frozen. News passes a body or two in each, so the far end of a
/// file of over forty may take itself for frozen too, and then goes by rank.
const FROZEN_AFTER: u8 = 40;
/// The urgency of one whom a body that never gives way is pushing.
pub const IRRESISTIBLE: f32 = 1e3;
/// Metres a second below which a body is still.
pub const STILL: f32 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// It gives way to nobody: a bystander, or a walker that holds its ground or cannot move.
    #[default]
    Fixed,
    /// The place where someone is about to leave a link.
    Landing,
    /// It has nowhere to go.
    Standing,
    /// It goes back to where it rested, or waits its turn, and makes nobody move for that.
    Meek,
    Walking,
}

/// The greater has the right of way.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Rank {
    pub mass: f32,
    /// The seconds spent in a contest, the same for a whole batch. It is negative out of one.
    pub urgency: f32,
    /// Less one for each body that it has passed through, from the one whose rank it is.
    pub nearness: i32,
}

impl Rank {
    /// The rank of one who has to make room for this one. It can make others move in its turn.
    pub fn passed_on(self) -> Self {
        Self { nearness: self.nearness.saturating_sub(1), ..self }
    }

    /// Whether it has gone so far that it must be going round in a circle, its owner long gone.
    #[inline]
    pub fn is_spent(self) -> bool {
        self.nearness < -MOST_PASSES
    }

    /// Every copy of a rank grows alike, so that none overtakes another.
    #[inline]
    pub fn aged(self, seconds: f32) -> Self {
        if self.urgency < 0.0 { self } else { Self { urgency: self.urgency + seconds, ..self } }
    }
}

/// What a cruise changes comes first, and then what every neighbour reads, so that each lies in few cache lines.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Member {
    pub feet: Vec3,
    /// The metres that it would go on its heading.
    pub reach: f32,
    pub velocity: Vec2,
    /// The velocity that it insists on, whether or not there is room for it.
    pub push: Vec2,
    /// The way that it would go alone.
    pub heading: Vec2,
    /// The way that it goes after a corner that is near, or else its heading.
    pub course: Vec2,
    /// From 0 to 1: how near it is to the head of a queue for a corner or a door.
    pub queueing: f32,
    /// From 0 to 1: how near it is to a stream that comes the other way.
    pub keep_right: f32,
    pub rank: Rank,
    /// Whether its rank is another's, for whom it makes room.
    pub is_making_room: bool,
    pub role: Role,
    pub is_solid: bool,
    /// Whether its heading is that of its way to a refuge.
    pub is_retreating: bool,
    pub radius: f32,
    pub height: f32,
    /// The speed at which it would go alone.
    pub pace: f32,
    pub top_speed: f32,
    /// By how much its mean velocity over the next tick may differ from its present one.
    pub agility: f32,
    /// Whether it is anywhere else than in the last frame.
    pub has_moved: bool,
    /// Whether it has got nowhere for a while.
    pub is_stalled: bool,
    /// Whether it has kept to one place for a while, however it shuffles there.
    pub is_bogged: bool,
    pub tide: Option<Tide>,
    pub bearing: Bearing,
    /// Ticks since it last heard, through those around it, of anyone who gets on or has cause to wait.
    pub without_news: u8,
    /// Whether it goes back out of a gridlock that backing off has not undone. Those whom it touches do too.
    pub is_unwinding: bool,
    pub packing: Packing,
    /// Whether it gives way to nobody near, and still cannot move: it is the head of a jam.
    pub is_wedged: bool,
    /// Whether it is pinned, and even those that it yields to should step back.
    pub asks_room: bool,
    /// Whether it has come to rest for its goal, and whether it then makes no room for latecomers.
    pub has_settled: bool,
    pub keeps_place: bool,
    /// Whether it waits behind a body that there is no way round.
    pub is_queued: bool,
    /// Whether it has looked for a way round those who stand in its way, and found none.
    pub is_shut_in: bool,
    /// Whether it has found nowhere to give way to, and whether it therefore squeezes past.
    pub is_cornered: bool,
    pub is_squeezing: bool,
    /// Whether it has given up on a jam, and makes for another way, and whether it may yet go back over a link.
    pub has_turned_back: bool,
    pub may_turn_back: bool,
    /// Whether it is on its way out of a heap.
    pub is_dispersing: bool,
    /// Whether it waits behind those who go its way.
    pub keeps_in_line: bool,
    /// Breaks ties.
    pub lot: f32,
    /// Where its next corners are in the crowd's list. Only those in a contest give them.
    pub corners: [u32; 2],
    pub id: BodyId,
    /// The point that it gathers around.
    pub goal: Option<Vec3>,
    /// The middle of a narrow place that it is about to pass, with others who go its way.
    pub bottleneck: Option<Vec3>,
}

impl Member {
    #[inline]
    pub fn position(&self) -> Vec2 {
        self.feet.xz()
    }

    #[inline]
    fn spacing(&self, other: &Self) -> [f32; 2] {
        let is_solid = self.is_solid || other.is_solid;
        (if is_solid { SOLID } else { YIELDING }).map(|share| share * (self.radius + other.radius))
    }

    /// The distance between centres that the two keep if they can.
    #[inline]
    pub fn comfortable_distance(&self, other: &Self) -> f32 {
        self.spacing(other)[0]
    }

    #[inline]
    pub fn least_distance(&self, other: &Self) -> f32 {
        self.spacing(other)[1]
    }

    #[inline]
    pub fn is_fixed(&self) -> bool {
        matches!(self.role, Role::Fixed | Role::Landing)
    }

    /// Whether it stands, and will not be moved.
    #[inline]
    pub fn is_planted(&self) -> bool {
        self.role == Role::Fixed && self.is_still()
    }

    #[inline]
    pub fn goes_freely(&self) -> bool {
        self.role == Role::Walking && !self.is_making_room
    }

    /// Whether all in its jam wait for one another. Who is behind whom can go round in a ring.
    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.without_news > FROZEN_AFTER
    }

    #[inline]
    pub fn is_still(&self) -> bool {
        self.velocity.length_squared() < STILL * STILL && self.pace == 0.0
    }

    #[inline]
    pub fn shares_goal_with(&self, other: &Self) -> bool {
        let radii = self.radius + other.radius;
        self.goal.zip(other.goal).is_some_and(|(a, b)| a.distance_squared(b) < radii * radii)
    }

    /// Whether the two make straight for one goal. They spread round it, and do not queue for it.
    #[inline]
    pub fn gathers_with(&self, other: &Self) -> bool {
        let is_in_sight =
            |goal: Vec3| (goal.xz() - self.position()).normalize_or_zero().dot(self.heading) > 0.99;
        self.shares_goal_with(other) && self.goal.is_some_and(is_in_sight)
    }

    #[inline]
    pub fn opposes(&self, other: &Self) -> bool {
        let courses = self.course.dot(other.course);
        // Two who make for one door from either side of it meet head on, yet go the same way.
        (courses < OPPOSED) | (self.heading.dot(other.heading) < OPPOSED) & (courses < 0.3)
    }

    /// Whether its way to a refuge leads by another, who instead pushes it ever further from that.
    pub fn is_driven_back_by(&self, other: &Self) -> bool {
        let toward = other.position() - self.position();
        self.is_retreating
            && self.is_stalled
            && self.velocity.dot(self.heading) < -STILL
            && toward.dot(self.heading) > 0.0
            && toward.length() < self.comfortable_distance(other)
    }

    /// If it is stalled all but abreast of one who comes the other way: the heading that leads further in.
    pub fn wedge_with(&self, other: &Self) -> Option<Vec2> {
        let (toward, distance) = (other.position() - self.position()).normalize_and_length();
        // The heading of one who has begun to back out no longer tells which way it came.
        let (meets, inward, least_lead) = match self.is_retreating {
            true => (!other.is_retreating, -other.heading, -0.2),
            false => (self.opposes(other), self.heading, 0.0),
        };
        let is_abreast = (least_lead..0.5).contains(&toward.dot(inward))
            && distance < 1.02 * self.least_distance(other);
        (self.is_stalled && meets && is_abreast).then_some(inward)
    }

    /// One who rests never stalls, so it goes by the other whether the two are jammed.
    #[inline]
    pub fn has_wedged(&self, other: &Self) -> bool {
        self.role != Role::Walking && other.is_wedged && other.is_bogged
    }

    #[inline]
    pub fn goes_with(&self, other: &Self) -> bool {
        self.course.dot(other.course) > 0.3
    }

    /// Whether the two are in one queue for a corner or a door. To push ahead there would slow all down.
    #[inline]
    fn queues_with(&self, other: &Self) -> bool {
        self.queueing.max(other.queueing) > 0.0 && self.goes_with(other) && !self.opposes(other)
    }

    #[inline]
    pub fn is_behind_in_queue(&self, other: &Self) -> bool {
        other.is_queued
            && !self.is_making_room
            && self.goes_with(other)
            && (other.position() - self.position()).dot(self.course + other.course) > 0.0
    }

    /// Whether the two pass through each other, to end a deadlock or to leave a heap.
    #[inline]
    pub fn squeezes_past(&self, other: &Self) -> bool {
        let lets_by = |one: &Self, by: &Self| {
            one.is_squeezing && (by.is_cornered || one.role == Role::Standing && by.is_shut_in)
        };
        (lets_by(self, other) || lets_by(other, self))
            && !(self.is_solid || other.is_solid || self.is_fixed() || other.is_fixed())
            || self.is_dispersing && other.is_dispersing
            || self.packing.lets_through(other.packing)
                && self.may_be_crammed()
                && other.may_be_crammed()
    }

    #[inline]
    pub fn may_be_crammed(&self) -> bool {
        self.is_bogged && self.role == Role::Walking && !self.is_solid
    }

    /// Whether it is for this one to keep clear of the other. Of two that stand, both do.
    #[inline]
    pub fn yields_to(&self, other: &Self) -> bool {
        if other.is_fixed()
            || self.is_behind_in_queue(other)
            || other.keeps_place && self.shares_goal_with(other) && !self.keeps_place
        {
            return true;
        }
        if other.is_behind_in_queue(self) {
            return false;
        }
        if self.keeps_place && self.shares_goal_with(other) {
            return other.keeps_place;
        }
        if let Some(yields) = self.yields_by_tide(other) {
            return yields;
        }
        let goes_by_mass = self.rank.mass != other.rank.mass && !self.queues_with(other);
        if !(self.goes_freely() && other.goes_freely()) || goes_by_mass {
            return self.rank <= other.rank;
        }
        let (mine, theirs) = (self.rank.urgency, other.rank.urgency);
        let is_contest = mine != theirs && (self.is_stalled || other.is_stalled);
        let is_ring = self.is_frozen() && other.is_frozen();
        if !self.opposes(other) && !is_ring && (!is_contest || self.goes_with(other)) {
            return self.is_behind(other);
        }
        // All who go one way win or lose a tie together.
        (mine, self.course.x, self.course.y, self.lot)
            < (theirs, other.course.x, other.course.y, other.lot)
    }

    /// Where ways merge or cross, whoever is ahead goes first.
    #[inline]
    pub fn is_behind(&self, other: &Self) -> bool {
        let course = (self.course + other.course).normalize_or_zero();
        let detour =
            |of: &Self| of.reach.min(NEAR_CORNER) * (1.0 - of.heading.dot(course)) * DETOUR_SHARE;
        let lead =
            (other.position() - self.position()).dot(course) + (detour(self) - detour(other));
        lead > 0.0 || lead == 0.0 && self.lot < other.lot
    }

    /// The rank that this one, of its own `mass`, borrows from one who forces it to move.
    #[inline]
    pub fn rank_from(&self, by: &Self, mass: f32, seconds: f32) -> Option<Rank> {
        if by.is_fixed() {
            let is_pushing = by.role == Role::Landing
                || !by.is_still()
                || by.position().distance(self.position()) < 0.95 * self.least_distance(by);
            return is_pushing.then_some(Rank { mass, urgency: IRRESISTIBLE, nearness: 0 });
        }
        // In an ordinary queue nobody has to make others move.
        let is_urgent = self.role != Role::Walking
            || by.is_wedged
            || self.opposes(by)
            || by.rank.mass > mass && !self.queues_with(by);
        let rank = by.rank.aged(seconds).passed_on();
        ((by.is_making_room || by.role == Role::Walking && is_urgent) && !rank.is_spent())
            .then_some(rank)
    }

    /// Whether this one, walking, could not make the other move.
    pub fn cannot_shift(&self, other: &Self) -> bool {
        other.is_fixed()
            || other.rank.mass > self.rank.mass
            || self.is_behind_in_queue(other)
            || other.keeps_place && self.shares_goal_with(other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walker(random: &mut fastrand::Rng) -> Member {
        let mut unit = || random.f32() * 2.0 - 1.0;
        Member {
            feet: Vec3::new(unit(), 0.0, unit()),
            heading: Vec2::new(unit(), unit()).normalize(),
            course: Vec2::new(unit(), unit()).normalize(),
            reach: 5.0 * unit().abs(),
            rank: Rank { mass: if unit() > 0.5 { 2.0 } else { 1.0 }, urgency: unit(), nearness: 0 },
            is_making_room: unit() > 0.5,
            without_news: (unit() * 99.0) as u8,
            role: Role::Walking,
            ..Member::default()
        }
    }

    #[test]
    fn three_can_each_wait_for_the_next_but_not_once_they_are_frozen() {
        let rings = |without_news: u8| {
            let mut random = fastrand::Rng::with_seed(1);
            let mut any = || Member {
                rank: Rank::default(),
                is_making_room: false,
                without_news,
                ..walker(&mut random)
            };
            let threes = std::iter::repeat_with(|| [any(), any(), any()]).take(2000);
            threes.filter(|[a, b, c]| a.yields_to(b) && b.yields_to(c) && c.yields_to(a)).count()
        };
        assert!(rings(0) > 0 && rings(u8::MAX) == 0);
    }

    #[test]
    fn in_a_queue_the_heavier_keeps_its_place() {
        let rank = |mass| Rank { mass, ..Rank::default() };
        let (heading, role) = (Vec2::X, Role::Walking);
        let heavy = Member { heading, course: heading, role, rank: rank(9.0), ..Member::default() };
        let light = Member { feet: Vec3::X, rank: rank(1.0), ..heavy };
        assert!(light.yields_to(&heavy) && !heavy.yields_to(&light));
        let light = Member { queueing: 0.5, ..light };
        assert!(heavy.yields_to(&light) && !light.yields_to(&heavy));
    }

    #[test]
    fn of_two_walkers_exactly_one_gives_way_and_never_the_heavier() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (a, b) = (walker(&mut random), walker(&mut random));
            assert_ne!(a.yields_to(&b), b.yields_to(&a));
            assert!(a.rank.mass <= b.rank.mass || b.yields_to(&a));
        }
    }
}
