//! What a walker tells the others about itself.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    conduct::Conduct,
    contact::COURTESY,
    give_way::{STALLED, TIE_BREAK},
    lane::NO_LANE,
    link_turns::{Claim, WAITING_RADII},
    member::{Member, Rank, Role},
    neighbors::Crowd,
    retreat::Reason,
    standing::Halt,
};
use crate::agent::{
    corridor::Ending,
    gait::{Avoidance, Gait},
    navigator::{Ground, Intent, Navigator, TICK},
    situation::Situation,
    state::WalkState,
};

/// Seconds without progress after which a walker on open ground goes round those before it.
pub const SLOWED: f32 = 0.25;

impl Conduct {
    /// Whether it has more to tell the crowd than a [`Member`] holds.
    #[inline]
    pub fn has_more_to_tell(&self, walker: &Navigator) -> bool {
        self.shows_lane()
            || self.is_in_chain
            || walker.crossing.is_some()
            || walker.next_link().is_some()
    }

    /// Adds `me`, its lane and its claim on a link.
    pub fn join(&mut self, now: &Situation, walker: &Navigator, mut me: Member, crowd: &mut Crowd) {
        let index = crowd.members.len() as u32;
        if me.role == Role::Walking && self.shows_lane() {
            me.corners = self.add_lane(walker, crowd);
        }
        crowd.members.add(&me);
        let near_mouth = |(_, from, _): &(_, Vec3, _)| {
            from.distance(walker.feet) < 2.0 * WAITING_RADII * me.radius + now.gait.speed * COURTESY
                && walker.intent != Intent::Stand
                && now.gait.speed > 0.0
        };
        let crossing = walker.crossing.as_deref();
        let ends = crossing
            .map(|on| (on.link, on.from, on.to))
            .or_else(|| walker.next_link().filter(near_mouth));
        let is_under_way = crossing.is_some() || self.is_in_chain && walker.intent != Intent::Stand;
        let corridor = walker.corridor.iter().filter(|_| is_under_way || ends.is_some());
        let chain =
            corridor.flat_map(|way| way.chain(2.0 * WAITING_RADII * me.radius, self.end_of_chain));
        let claim = |(link, from, to), is_chained| Claim {
            link,
            from,
            to,
            radius: me.radius,
            member: index,
            urgency: self.wait.urgency,
            is_on: false,
            is_carried: false,
            is_chained,
            is_under_way,
        };
        let known = crowd.claims.len();
        let later = chain.filter(|next| ends.is_none_or(|own| own.0 != next.0));
        crowd.claims.extend(later.map(|ends| claim(ends, true)));
        let goes_on = crowd.claims.len() > known;
        let own = ends.map(|ends| claim(ends, goes_on || self.is_in_chain));
        // While its route is mended, that may end short of the next link.
        let is_replanning = self.is_in_chain && walker.planner.is_replanning();
        self.is_in_chain =
            is_under_way && (goes_on || self.is_in_chain && own.is_some()) || is_replanning;
        let Some(own @ Claim { link, from, to, .. }) = own else {
            (self.has_landing, self.is_waiting) = (false, false);
            return;
        };
        let is_on = crossing.is_some();
        let is_carried = crossing.map_or(self.expects_hand_over || link.is_found(), |on| {
            on.handed_over || on.arc.is_some()
        });
        self.claimed = Some(link);
        crowd.claims.push(Claim { is_on, is_carried, ..own });
        self.has_landing =
            is_on || !self.is_waiting && from.distance(walker.feet) < 2.0 * now.body_size();
        if self.has_landing {
            let Member { radius, height, id, is_solid, .. } = me;
            crowd.members.add(&Member {
                feet: to,
                radius,
                height,
                id,
                is_solid,
                role: Role::Landing,
                has_moved: true,
                ..Member::default()
            });
        }
    }

    /// Adds its next corners to the crowd's list, and returns where they are in that.
    pub fn add_lane(&self, walker: &Navigator, crowd: &mut Crowd) -> [u32; 2] {
        let flat = |point: Vec3| point.xz();
        match (&self.retreat, &walker.corridor) {
            (Some(retreat), _) => {
                crowd.members.set_next_lane(retreat.way.iter().rev().copied().map(flat))
            }
            (_, Some(way)) => crowd.members.set_next_lane(way.walked_points().map(flat)),
            _ => NO_LANE,
        }
    }

    /// Whether it tells its next corners, for others to keep out of its lane.
    #[inline]
    pub fn shows_lane(&self) -> bool {
        self.is_in_tight_spot && (self.wait.is_contested() || self.blamed.is_some())
    }

    /// Whether it gives way to nobody.
    #[inline]
    pub fn is_fixed(&self, now: &Situation, walker: &Navigator) -> bool {
        let holds_ground = now.gait.avoidance == Avoidance::HoldGround
            && walker.intent == Intent::Stand
            && self.retreat.is_none();
        holds_ground
            || now.gait.speed == 0.0
            || walker.crossing.is_some()
            || !matches!(walker.ground, Ground::On(_))
    }

    /// Its rank, and whether it makes room for another.
    #[inline]
    pub fn rank(&self, gait: &Gait, role: Role, is_wedged: bool, lot: f32) -> (Rank, bool) {
        let urgency = match role {
            Role::Walking if self.wait.is_contested() => self.wait.urgency,
            Role::Walking if is_wedged => -0.25 + TIE_BREAK * lot,
            Role::Walking => -0.5 + TIE_BREAK * lot,
            Role::Meek => -1.0 + TIE_BREAK * lot,
            _ => -2.0,
        };
        let own = Rank {
            mass: if gait.avoidance == Avoidance::HoldGround { f32::MAX } else { gait.mass },
            urgency,
            nearness: 0,
        };
        let given = (self.wait.cornered.map(|cornered| cornered.0))
            .or(self.retreat.as_ref().map(|retreat| retreat.rank))
            .or(self.borrowed)
            .filter(|given| {
                *given > own
                    || self.retreat.as_ref().is_some_and(|retreat| retreat.reason != Reason::Link)
            });
        (given.unwrap_or(own), given.is_some() || self.retreat.is_some())
    }

    #[inline]
    pub fn describe(&self, now: &Situation, walker: &Navigator) -> Member {
        let (gait, body) = (&now.gait, now.view.profile());
        let has_settled = self.standoff.halt == Halt::Settled
            || matches!(walker.state, WalkState::Arrived | WalkState::Unreachable);
        let is_going = walker.intent != Intent::Stand && self.standoff.halt == Halt::None;
        let holds_ground = gait.avoidance == Avoidance::HoldGround;
        let is_meek = || {
            self.is_waiting
                || self.ebbs()
                || walker.stop().is_some_and(|stop| stop.is_asked_for)
                // Nobody gives way to the meek, so one who cannot give way itself must not be.
                || self.standoff.is_returning(walker) && !self.wait.is_cornered_by_walls()
        };
        let role = match self.retreat {
            _ if self.is_fixed(now, walker) => Role::Fixed,
            None if !is_going => Role::Standing,
            None if is_meek() && !holds_ground => Role::Meek,
            _ => Role::Walking,
        };
        // Progress is towards its goal, so it tells nothing of one who only moves to make room.
        let is_stalled = walker.progress.stalled > STALLED
            || self.retreat.is_some() && self.gridlock.has_been_hooked();
        let is_wedged = role == Role::Walking
            && self.yielding.is_none()
            && !self.is_following
            && is_stalled
            && self.push.length() > 4.0 * walker.velocity.length();
        let (rank, is_making_room) = self.rank(gait, role, is_wedged, walker.lot);
        let nearest = walker.corridor.as_ref().filter(|way| way.ending == Ending::Nearest);
        let is_active = role != Role::Standing && is_going || self.push != Vec2::ZERO;
        Member {
            feet: walker.feet,
            radius: body.radius,
            height: body.height,
            top_speed: if is_active { gait.speed.max(self.wish.speed) } else { 0.0 },
            agility: gait.speed.min(gait.acceleration * TICK / 2.0),
            velocity: walker.velocity.xz(),
            push: self.push,
            course: self.course,
            bottleneck: self.bottleneck,
            corners: NO_LANE,
            keep_right: self.keep_right,
            queueing: self.queueing,
            // On open ground a queue could close into a ring, and wait for itself.
            keeps_in_line: self.queueing > 0.0 || walker.progress.stalled < SLOWED,
            heading: self.wish.heading,
            pace: self.wish.speed,
            reach: self.wish.reach,
            rank,
            lot: walker.lot,
            goal: nearest.map(|way| way.end()).or(walker.goal.map(|goal| goal.point)),
            id: self.id,
            role,
            is_solid: gait.solid,
            has_moved: walker.has_moved,
            is_wedged,
            is_bogged: self.gridlock.is_bogged(walker.feet.xz(), now.body_size()),
            packing: self.cram.packing(),
            is_unwinding: self.retreat.as_ref().is_some_and(|retreat| retreat.leads_unwinding),
            is_stalled,
            tide: self.tide,
            bearing: self.bearing,
            without_news: if is_stalled && role == Role::Walking {
                self.gridlock.without_news
            } else {
                0
            },
            is_making_room,
            has_settled,
            is_queued: self.standoff.halt == Halt::Queued,
            keeps_place: self.is_innermost && walker.state == WalkState::Arrived,
            is_retreating: self.retreat.is_some(),
            asks_room: self.wait.asks_room_for > 0.0,
            is_shut_in: walker.planner.is_shut_in(),
            is_cornered: self.wait.is_cornered_by_walls(),
            is_squeezing: self.wait.is_squeezing,
            has_turned_back: self.has_turned_back,
            may_turn_back: self.presses_on(walker) && self.impasse.may_turn_back(now, walker),
            is_dispersing: self.dispersal.is_some(),
        }
    }
}
