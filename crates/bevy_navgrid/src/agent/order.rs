//! Tells a new order from a target that merely moves.

use navgrid::Walker;

use super::goal::{Goal, NavTarget};

/// A point that moves further than this in one frame is a new order at once.
const JUMP: f32 = 0.5;
/// Small changes less than this many seconds apart are one target that moves.
const STREAK: f32 = 0.1;
/// Past this many, a query is left to finish, or a fast target would never be set out for.
const MOST_OVERTAKEN: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Target,
    /// This leg of a patrol.
    Patrol(u32),
    /// The point that a group passes on its way.
    Waypoint,
    /// The furthest place from a threat, which is not far enough.
    Cornered,
    /// Another safe place for one that was safe already, so that getting there is no news.
    Sheltered,
    /// A place on the way to a platform or another space.
    Leg,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Order {
    pub target: NavTarget,
    pub source: Source,
}

#[derive(Clone, Debug, Default)]
pub struct Orders {
    pub latest: Option<Order>,
    /// Whether the entity that it names could not be found.
    is_lost: bool,
    /// Seconds in which another small change would make a streak.
    streak_for: f32,
    /// Whether a lone small change is still owed its arrival.
    is_owed: bool,
    /// The queries that new orders have replaced since one was last answered.
    overtaken: u8,
    /// Whether an answer has come since the last frame.
    has_answer: bool,
    /// Whether the walker was loaded, and is already carrying out the next order that it is shown.
    is_loaded: bool,
}

impl Orders {
    pub fn loaded() -> Self {
        Self { is_loaded: true, ..Self::default() }
    }

    pub fn note_answer(&mut self) {
        self.has_answer = true;
    }

    pub fn note_arrival(&mut self) {
        self.is_owed = false;
    }

    pub fn is_settled(&self) -> bool {
        self.streak_for <= 0.0
    }

    /// Takes this frame's order, and says whether its entity has just been lost.
    pub fn take(
        &mut self,
        order: Option<Order>,
        is_lost: bool,
        walker: &mut Walker,
        seconds: f32,
    ) -> bool {
        let before = std::mem::replace(&mut self.latest, order);
        let was_lost = std::mem::replace(&mut self.is_lost, is_lost);
        let has_answer = std::mem::take(&mut self.has_answer);
        let overtaken = self.overtaken;
        self.overtaken = if has_answer { 0 } else { overtaken };
        if std::mem::take(&mut self.is_loaded) || before == order {
            self.streak_for = (self.streak_for - seconds).max(0.0);
            if self.is_settled() && std::mem::take(&mut self.is_owed) {
                walker.renew();
            }
            return is_lost && !was_lost;
        }
        let is_new =
            before.zip(order).is_none_or(|(old, new)| match (old.target.goal, new.target.goal) {
                _ if old.source != new.source => true,
                (Goal::Point(old), Goal::Point(new)) => old.distance(new) > JUMP,
                (old, new) => old != new,
            });
        // Only what follows a small change shows whether it was an order.
        (self.is_owed, self.streak_for) = (!is_new && self.is_settled(), STREAK);
        let is_asking = has_answer || walker.awaits_path();
        if is_new && (!is_asking || overtaken < MOST_OVERTAKEN) {
            self.overtaken = overtaken + u8::from(is_asking);
            walker.restart();
        } else {
            self.is_owed |= is_new;
        }
        is_lost && (is_new || !was_lost)
    }
}
