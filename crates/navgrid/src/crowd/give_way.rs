//! Right of way where two cannot pass: who has waited longest goes first, and the other backs out.

use super::{
    member::{IRRESISTIBLE, Member, Rank, Role, STILL},
    neighbors::{Neighbor, Neighbors},
};
use crate::agent::navigator::TICK;

/// A walker goes with the batch of one who began to wait up to this many seconds before it.
pub const BATCH: f32 = 8.0;
/// Seconds without progress after which ways that cross are contested too.
pub const STALLED: f32 = 0.9;
/// Seconds without a contest after which a walker's wait is forgotten.
const CALM: f32 = 1.5;
/// Seconds for which a walker that had nowhere to give way to has the right of way.
const CORNERED_FOR: f32 = 2.0;
/// The radii that one who squeezes past is given the time for.
const PASSING: f32 = 6.0;

/// Seconds of being pinned after which a walker looks for a refuge,
const PRESSED: f32 = 0.2;
/// and from which, up to twice as many, it goes first instead.
const PINNED: f32 = 0.4;
/// Seconds for which it then goes first.
const FIRST_FOR: f32 = 1.0;
/// Seconds for which others step back from one whose retreat they bar.
const ASKS_ROOM_FOR: f32 = 0.5;
/// How long a walker has been in a contest for its way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wait {
    own: f32,
    /// Its own wait, or that of the batch that it goes with.
    pub urgency: f32,
    contested_for: f32,
    /// The rank that it has for being cornered, and the seconds for which it keeps that.
    pub cornered: Option<(Rank, f32)>,
    pub is_squeezing: bool,
    /// Seconds for which it has had to make room and could not.
    pinned_for: f32,
    pub asks_room_for: f32,
    /// Whether it is cornered by bodies, and so only for a moment.
    is_pinned: bool,
}

impl Wait {
    #[inline]
    pub fn pass_time(&mut self, seconds: f32) {
        if self.contested_for <= 0.0 {
            return;
        }

        self.contested_for -= seconds;
        (self.own, self.urgency) = (self.own + seconds, self.urgency + seconds);
        self.cornered = (self.cornered)
            .map(|(rank, left)| (rank.aged(seconds), left - seconds))
            .filter(|(_, left)| *left > 0.0);
        self.is_squeezing &= self.cornered.is_some();
        if self.contested_for <= 0.0 {
            *self = Self::default();
        }
    }

    /// [`pass_time`](Self::pass_time) for one who has added up its urgency itself.
    #[inline]
    pub fn catch_up(&mut self, seconds: f32, urgency: f32) {
        self.pass_time(seconds);
        if self.is_contested() {
            self.urgency = urgency;
        }
    }

    /// Whether nobody presses it, and it presses nobody.
    #[inline]
    pub fn is_calm(&self) -> bool {
        self.pinned_for == 0.0 && self.asks_room_for <= 0.0
    }

    #[inline]
    pub fn is_contested(&self) -> bool {
        self.contested_for > 0.0
    }

    pub fn contest(&mut self, lot: f32) {
        if !self.is_contested() {
            self.urgency = TIE_BREAK * lot;
        }
        self.contested_for = self.contested_for.max(CALM);
    }

    /// `seconds` is this frame's, by which the others have aged since they spoke.
    pub fn look_around(&mut self, near: &Neighbors, seconds: f32) {
        let me = near.me;
        // One who has got there has had its turn. Pushed off its goal, it waits for another.
        if me.role == Role::Standing && me.has_settled {
            (self.own, self.urgency) = (0.0, TIE_BREAK * me.lot);
        }
        let walkers = || near.all().iter().filter(|other| other.body.role == Role::Walking);
        let is_close = |other: &&Neighbor| other.gap < 2.0 * me.radius;
        let is_met = |other: &Neighbor| {
            let (body, is_close) = (other.body, is_close(&other));
            let is_opposed = me.opposes(body) & ((other.toward.dot(me.heading) > 0.5) | is_close);
            (body.role == Role::Walking)
                & (is_opposed | me.is_stalled & is_close & !me.goes_with(body))
        };
        // Its contest goes on while another waits in a refuge for it. If it lapsed, the other would
        // take it to have passed, and come out too soon.
        let lent = (self.is_contested() && !me.is_retreating).then(|| me.rank.passed_on());
        let lets_it_by = |body: &Member| body.is_retreating && Some(body.rank) == lent;
        if near.has(|other| is_met(other) | lets_it_by(other.body)) {
            self.contest(me.lot);
        }
        for other in walkers().take_while(is_close) {
            let (body, theirs) = (other.body, other.body.rank.aged(seconds).urgency);
            if body.is_making_room
                || me.is_retreating
                || body.rank.mass != me.rank.mass
                || theirs < 0.0
                || me.role != Role::Walking
            {
                continue;
            }
            if me.opposes(body) && theirs == self.urgency && body.yields_to(me) {
                self.urgency += TIE_BREAK * (1.0 + me.lot);
            } else if me.goes_with(body) && theirs > self.urgency {
                // Whoever holds up the head of a batch is of it, however late it came.
                let is_waited_for = body.heading.dot(other.toward) < -0.5 && body.yields_to(me);
                if self.is_contested() && (is_waited_for || theirs <= self.own + BATCH) {
                    self.urgency = theirs;
                }
            }
        }
        // It keeps the right of way for as long as the other is still before it.
        let is_facing = |other: &Neighbor| {
            other.gap < 4.0 * me.radius && other.toward.dot(me.heading) > 0.0 || other.gap < 0.0
        };
        if self.is_cornered_by_walls()
            && me.role == Role::Walking
            && near.all().iter().any(|other| !other.body.is_fixed() && is_facing(other))
        {
            self.stay_cornered();
        }
    }

    /// On a tick. A walker that cannot make the room that is asked of it goes first instead.
    pub fn note_pressure(&mut self, me: &Member, borrowed: Option<Rank>) {
        let is_still = me.velocity.length() < 0.1 * me.top_speed;
        let pressure = borrowed.filter(|rank| {
            is_still
                && me.is_stalled
                && rank.nearness == -1
                && rank.mass == me.rank.mass
                && rank.urgency < IRRESISTIBLE
        });
        self.pinned_for = if pressure.is_some() {
            self.pinned_for + TICK
        } else {
            (self.pinned_for - TICK).max(0.0)
        };
        let is_retreat_barred = me.is_retreating && is_still && me.pace > 0.0 && self.is_pressed();
        self.asks_room_for =
            if is_retreat_barred { ASKS_ROOM_FOR } else { self.asks_room_for - TICK };
        if pressure.is_some() && self.is_pinned {
            self.cornered = None;
        }

        if let Some(rank) = pressure.filter(|_| self.pinned_for > PINNED * (1.0 + me.lot)) {
            self.contest(me.lot);
            let rank = Rank { urgency: rank.urgency.max(0.0) + 1.0 + me.lot, nearness: 0, ..rank };
            (self.cornered, self.is_pinned, self.pinned_for) = (Some((rank, FIRST_FOR)), true, 0.0);
        }
    }

    pub fn is_cornered_by_walls(&self) -> bool {
        self.cornered.is_some() && !self.is_pinned
    }

    pub fn stay_cornered(&mut self) {
        if let Some((_, left)) = &mut self.cornered {
            (*left, self.contested_for) = (CORNERED_FOR, CORNERED_FOR);
        }
    }

    pub fn is_pressed(&self) -> bool {
        self.pinned_for > PRESSED
    }

    pub fn corner(&mut self, by: &Member, is_hopeless: bool) -> Rank {
        let rank = Rank { urgency: by.rank.urgency.max(0.0) + 2.0 * BATCH, nearness: 0, ..by.rank };
        let to_pass = PASSING * by.radius / by.top_speed.max(STILL);
        let seconds =
            if is_hopeless && !by.is_solid { CORNERED_FOR.max(to_pass) } else { CORNERED_FOR };
        (self.cornered, self.contested_for) = (Some((rank, seconds)), seconds);
        (self.is_squeezing, self.is_pinned) = (is_hopeless, false);
        rank
    }
}

/// The seconds of urgency that a walker's lot is worth.
pub const TIE_BREAK: f32 = 1e-3;
