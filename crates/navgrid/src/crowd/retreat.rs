//! A walker's way to a place where it is out of the way, and its wait there.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    contact::TOUCHING,
    give_way::{BATCH, Wait},
    gridlock::BackOff,
    lane::Lane,
    link_turns::WAITING_RADII,
    member::{IRRESISTIBLE, Member, Rank, Role, STILL},
    neighbors::{Neighbor, Neighbors},
    refuge::RefugeSearch,
    tide::way_back,
};
use crate::agent::{keep_out::distance_to_segment, navigator::TICK, state::BodyId, steering::Wish};

/// The most seconds that a walker waits in a refuge for one who does not come.
const PATIENCE: f32 = 4.0;
/// The same for being held up on its way there.
const IMPATIENCE: f32 = 1.0;
/// Seconds without progress after which two who are both cornered may give up on a refuge.
const JAMMED: f32 = 2.0;
/// Within so many times the least distance, the other has yet to get by.
const ABREAST: f32 = 1.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It backs out of a gridlock.
    Gridlock,
    /// Someone with the right of way comes.
    Outranked,
    /// It stood in a dead end, and drives the other out so as to let it in first.
    DeadEnd,
    /// The other side has the link.
    Link,
    /// One who never gives way, or the landing of a link, pushes it against a wall or an edge.
    Caught,
    /// It ebbs, and a wall keeps it from simply drawing back.
    Tide,
    /// It is wedged beside a body that will not move, and plans its way round from further back.
    Wedged,
}

#[derive(Clone, Debug)]
pub struct Retreat {
    pub reason: Reason,
    /// Last point first. The last stays.
    pub way: Vec<Vec3>,
    /// Whom it gives way to, where that one was last seen, and the rank that it has from it.
    pub from: BodyId,
    other: Vec3,
    pub rank: Rank,
    pub leads_unwinding: bool,
    waited: f32,
    /// The way that it was going itself.
    course: Vec2,
}

/// Whether a walker that outranks `me` is coming at it.
#[inline]
fn bears_down(me: &Member, other: &Neighbor, is_pressed: bool) -> bool {
    let body = other.body;
    let is_in_conflict = match me.role {
        Role::Walking => me.opposes(body) | is_pressed & body.is_wedged,
        _ => !me.shares_goal_with(body),
    };
    // A rank that is borrowed gives no right to go one's own way.
    let has_right = body.rank.nearness == 0 || body.is_retreating;
    // Two who nearly fit side by side get all but abreast before they jam.
    let is_jammed = (is_pressed || me.has_wedged(body)) && other.gap < TOUCHING * me.radius;
    let comes = body.heading.dot(other.toward) < if is_jammed { 0.0 } else { -0.3 };
    (body.role == Role::Walking) & (body.pace > 0.0) & comes & is_in_conflict & has_right
        && me.yields_to(body)
}

/// The nearest who comes with the right of way, and in whose lane the walker is.
#[inline]
pub fn bearing_down<'n, 'c>(
    size: f32,
    near: &'n Neighbors<'c>,
    wait: &Wait,
) -> Option<&'n Neighbor<'c>> {
    let me = near.me;
    let within = if me.role == Role::Walking { 4.0 } else { 2.0 } * size;
    let is_in_lane =
        |body| Lane::of(body, near.crowd, me.least_distance(body)).contains(me.position());
    near.within(within)
        .find(|other| bears_down(me, other, wait.is_pressed()) && is_in_lane(other.body))
}

/// What never gives way and pushes the walker with the `borrowed` rank, if the walker cannot move for that.
#[inline]
pub fn caught_by<'c>(near: &Neighbors<'c>, borrowed: Option<Rank>) -> Option<(&'c Member, Rank)> {
    let me = near.me;
    let rank =
        borrowed.filter(|rank| rank.urgency >= IRRESISTIBLE && me.velocity.length() < STILL)?;
    Some((near.within(me.radius / 2.0).find(|other| other.body.is_fixed())?.body, rank))
}

impl Retreat {
    fn new(
        reason: Reason,
        way: Vec<Vec3>,
        me: &Member,
        from: (BodyId, Vec3),
        rank: Rank,
    ) -> Box<Self> {
        Box::new(Self {
            reason,
            way,
            from: from.0,
            other: from.1,
            rank,
            leads_unwinding: false,
            waited: 0.0,
            course: me.course,
        })
    }

    /// Backs away from the mouth of a link, so that those who come off it can leave.
    pub fn from_link(search: &RefugeSearch, mouth: Vec3, by: BodyId) -> Option<Box<Self>> {
        let me = search.near.me;
        let is_near = me.feet.distance(mouth) < (WAITING_RADII - 2.0) * me.radius;
        let way = is_near.then(|| search.away_from(mouth, WAITING_RADII * me.radius))??;
        Some(Self::new(Reason::Link, way, me, (by, mouth), Rank { urgency: 0.0, ..me.rank }))
    }

    /// Finds its own way out from before one that it is [caught by](caught_by).
    pub fn from_trap(search: &RefugeSearch, by: &Member, rank: Rank) -> Option<Box<Self>> {
        let (me, way) = (search.near.me, search.clear_of_fixed()?);
        Some(Self::new(Reason::Caught, way, me, (by.id, by.feet), rank))
    }

    /// Backs out of a gap beside a body that it cannot shift, which it went into on a `heading`.
    pub fn from_gap(search: &RefugeSearch, heading: Vec2) -> Option<Box<Self>> {
        let me = search.near.me;
        let by = search.near.all().iter().find(|other| me.cannot_shift(other.body))?.body;
        let way = search.against(heading, 2.0 * search.now.body_size())?;
        Some(Self::new(Reason::Wedged, way, me, (by.id, by.feet), me.rank))
    }

    /// Finds a way back for one who [is stranded](super::tide::is_stranded).
    pub fn with_tide(search: &RefugeSearch, by: BodyId) -> Option<Box<Self>> {
        let (me, way) = (search.near.me, way_back(search)?);
        Some(Self::new(Reason::Tide, way, me, (by, me.feet), me.rank))
    }

    /// Backs out of a gridlock that it met on a `course`. All who are near make room for that.
    pub fn from_gridlock(search: &RefugeSearch, plan: BackOff, course: Vec2) -> Option<Box<Self>> {
        let (me, BackOff { other, metres, unwinds, leads }) = (search.near.me, plan);
        let way_back = unwinds.then(|| search.against(course, metres)).flatten();
        let way = way_back.or_else(|| search.away_from_body(other, metres))?;
        let urgencies = search.near.all().iter().map(|near| near.body.rank.urgency);
        let urgency = urgencies.fold(me.rank.urgency.max(0.0), f32::max) + BATCH;
        let urgency = urgency.min(IRRESISTIBLE / 2.0) + me.lot;
        let rank = Rank { urgency, nearness: -1, ..me.rank };
        let mut retreat = Self::new(Reason::Gridlock, way, me, (other.id, other.feet), rank);
        retreat.leads_unwinding = leads;
        Some(retreat)
    }

    /// Backs out if there is no room to pass `other`, who [bears down](bearing_down).
    pub fn from_walker(
        search: &RefugeSearch,
        other: &Neighbor,
        wait: &mut Wait,
        stalled: f32,
        was_locked_here: bool,
        has_tried_all: bool,
    ) -> Option<Box<Self>> {
        let RefugeSearch { now, near, .. } = *search;
        let (me, is_pressed) = (near.me, wait.is_pressed());
        let body = other.body;
        let is_jammed = is_pressed || was_locked_here || me.has_wedged(body);
        if !is_jammed && search.has_room_to_pass(body) || !search.sees(other) {
            return None;
        }
        if let Some(way) = search.out_of_lane(body) {
            wait.cornered = None;
            let rank = body.rank.aged(now.seconds).passed_on();
            return Some(Self::new(Reason::Outranked, way, me, (body.id, body.feet), rank));
        }
        if me.role == Role::Walking && !me.opposes(body) {
            return None;
        }
        // Two who bar each other's way into one refuge need only back off.
        let is_hopeless = body.is_cornered
            && stalled >= JAMMED
            && me.is_bogged
            && !(me.may_turn_back || body.may_turn_back)
            && (has_tried_all || !search.has_refuge_beside(other));
        // One who stands takes no link, so on a catwalk nothing else would let the other by.
        let bars_for_good = me.role == Role::Standing
            && body.is_shut_in
            && body.is_bogged
            && !search.has_refuge(body);
        let rank = wait.corner(body, is_hopeless || bars_for_good);
        // One that stands has no way of its own to insist on.
        let way =
            (me.role != Role::Walking && !body.is_cornered).then(|| search.beyond(body))??;
        Some(Self::new(Reason::DeadEnd, way, me, (body.id, body.feet), rank))
    }

    /// On a tick. Says whether there is still someone to let by.
    pub fn goes_on(&mut self, search: &RefugeSearch, wait: &mut Wait) -> bool {
        let (me, refuge) = (search.near.me, self.way[0].xz());
        let is_there = me.position().distance(refuge) < me.radius / 2.0;
        let is_held = me.is_still() || me.velocity.length() < 0.1 * me.top_speed;
        self.waited = if is_held { self.waited + TICK } else { 0.0 };
        let goes_on = match self.reason {
            Reason::Link | Reason::Caught | Reason::Tide | Reason::Wedged => {
                !is_there && self.waited < IMPATIENCE
            }
            Reason::Gridlock => self.waited < IMPATIENCE,
            Reason::DeadEnd if wait.is_cornered_by_walls() => {
                let other = self.tracked(search.near);
                self.other = other.map_or(self.other, |body| body.feet);
                // One who is faster gets out of sight, and still waits for it outside.
                if other.is_some_and(|body| body.is_retreating) {
                    wait.stay_cornered();
                }
                wait.cornered = wait.cornered.filter(|_| !is_there);
                self.waited < PATIENCE
            }
            _ => wait.cornered.is_none() && self.lets_by(search, is_there),
        };
        goes_on && self.keeps_way(search)
    }

    /// The other, known by where it is: an id must not bear on a move.
    fn tracked<'c>(&self, near: &Neighbors<'c>) -> Option<&'c Member> {
        let mut nearest: Option<(f32, u32)> = None;
        near.crowd.visit_near(
            self.other,
            near.me.height,
            near.crowd.top_speed * TICK,
            |index, body, distance| {
                if !std::ptr::eq(body, near.me) && nearest.is_none_or(|known| distance < known.0) {
                    nearest = Some((distance, index));
                }
            },
        );
        nearest.map(|(_, index)| &near.crowd.members[index as usize])
    }

    fn lets_by(&mut self, search: &RefugeSearch, is_there: bool) -> bool {
        let (near, me, seconds) = (search.near, search.near.me, search.now.seconds);
        let is_first_out = self.reason == Reason::DeadEnd;
        let lane_of = |body: &Member| Lane::of(body, near.crowd, 0.9 * me.least_distance(body));
        let is_within = |body: &Member, times: f32| {
            body.position().distance(me.position()) < times * me.least_distance(body)
        };
        let is_coming = |body: &Member| {
            let waits_too = body.is_making_room && body.pace == 0.0;
            body.role == Role::Walking
                && !waits_too
                && (is_within(body, ABREAST) || !lane_of(body).starts_after(me.position()))
        };
        let has_yet_to_turn = |body: &Member| {
            // It stands for a moment if it has to ask for a new path.
            let goes_on = body.role == Role::Walking || body.goal.is_some() && !body.has_settled;
            is_first_out && goes_on && is_within(body, 2.0 * ABREAST)
        };
        // Others of its batch may be following it.
        let follows = |body: &&Member| {
            body.rank.aged(seconds) >= self.rank
                && body.course.dot(self.course) < -0.5
                && is_coming(body)
        };
        let tracked = self.tracked(near).filter(|body| is_coming(body) || has_yet_to_turn(body));
        let Some(body) =
            tracked.or_else(|| near.all().iter().map(|other| other.body).find(follows))
        else {
            return false;
        };
        (self.other, self.from, self.rank) =
            (body.feet, body.id, body.rank.aged(seconds).passed_on());
        if is_there && body.velocity.length() > 0.25 * body.top_speed {
            self.waited = 0.0;
        }
        let is_in_its_lane = is_there
            && (body.is_retreating || !body.is_making_room)
            && lane_of(body).contains(self.way[0].xz());
        if is_in_its_lane && !(is_first_out && body.is_retreating) {
            let Some(way) = search.out_of_lane(body) else { return false };
            self.way = way;
        }
        self.waited < if is_there { PATIENCE } else { IMPATIENCE }
            && (is_first_out || !self.rank.is_spent())
    }

    /// Cuts a corner, or finds the way again after a push. False if the way now leads past another.
    fn keeps_way(&mut self, search: &RefugeSearch) -> bool {
        if let [.., after, _] = self.way[..]
            && search.can_walk_to(after)
        {
            self.way.pop();
        } else if !search.can_walk_to(self.next()) {
            let Some(way) = search.back_to(self.way[0]) else { return false };
            self.way = way;
        }
        let (me, next) = (search.near.me, self.next().xz());
        let bars = |Neighbor { body, .. }: &Neighbor| {
            let width = match me.is_driven_back_by(body) {
                true => me.comfortable_distance(body),
                false => 0.6 * me.least_distance(body),
            };
            (body.goes_freely() || body.is_cornered && !body.is_retreating)
                && body.rank > me.rank
                && distance_to_segment(body.position(), me.position(), next) < width
        };
        self.reason != Reason::Outranked || !search.near.all().iter().any(bars)
    }

    /// The heading on which to get out of a wedge. A refuge from one who comes may lie further into that.
    pub fn way_out(&self, feet: Vec3) -> Vec2 {
        match self.reason {
            Reason::Outranked if self.course != Vec2::ZERO => -self.course,
            _ => (self.way[0] - feet).xz().normalize_or_zero(),
        }
    }

    fn next(&self) -> Vec3 {
        self.way[self.way.len() - 1]
    }

    #[inline]
    pub fn wish(&mut self, feet: Vec2, speed: f32, seconds: f32) -> Wish {
        /// Metres within which it is at a point. No more, or it might miss a passage one cell wide.
        const AT: f32 = 0.01;
        while self.way.len() > 1 && self.next().xz().distance(feet) <= AT {
            self.way.pop();
        }
        let way = self.next().xz() - feet;
        match way.length() {
            reach if reach <= AT => Wish::default(),
            reach => Wish { heading: way / reach, speed: speed.min(reach / seconds), reach },
        }
    }
}
