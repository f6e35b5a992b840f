//! The last resort where giving way has not cleared a jam: a walker takes another route, or goes back
//! over the link that it came by.

use super::{
    member::{Member, Role},
    neighbors::Neighbors,
    stay::Stay,
};
use crate::agent::{
    keep_out::{Cause, KeepOut, distance_to_segment},
    navigator::Navigator,
    situation::Situation,
};

/// The body sizes within which a walker has not got past a jam.
const ONE_JAM: f32 = 8.0;
/// The least seconds there after which it gives up, and up to twice as many.
const PATIENCE: f32 = 12.0;
/// The same if it has nowhere to give way to.
const CORNERED: f32 = 3.0;
/// The body sizes of its route on which the jam is.
const AHEAD: f32 = 6.0;
/// Seconds for which it then keeps off that.
const SHUNNED_FOR: f32 = 6.0;
/// The share of the least distance that the new route keeps from each body: at first, so that the walker's
/// own cell stays open, and once such a route has failed.
const KEEP_OUT: [f32; 2] = [0.8, 1.25];

#[derive(Clone, Copy, Debug, Default)]
pub struct Impasse {
    stay: Stay,
    /// The seconds into that at which it last gave up.
    gave_up_at: f32,
}

impl Impasse {
    /// Whether it may yet get out by the link that it came by. Until then it squeezes past nobody.
    #[inline]
    pub fn may_turn_back(&self, now: &Situation, walker: &Navigator) -> bool {
        let has_yet_to_try = || walker.place_to_withdraw(now).is_some() && self.gave_up_at == 0.0;
        self.stay.seconds < PATIENCE
            && (has_yet_to_try()
                || walker.planner.keep_outs.has_jam()
                || walker.planner.withdraws())
    }

    /// Whether nothing that it has tried has got it past the jam.
    pub fn is_lasting(&self) -> bool {
        self.gave_up_at > 2.0 * PATIENCE
    }

    /// On a tick of one who wants to get on.
    #[inline]
    pub fn mind(&mut self, now: &Situation, near: &Neighbors, walker: &mut Navigator) {
        let me = near.me;
        self.stay.tick(me.position(), ONE_JAM * now.body_size());
        if self.stay.seconds < self.gave_up_at {
            self.gave_up_at = 0.0;
        }
        let is_urged = || {
            me.is_stalled
                && !me.has_turned_back
                && near
                    .within(me.radius)
                    .any(|other| other.body.has_turned_back && me.opposes(other.body))
        };
        let waited = self.stay.seconds - self.gave_up_at;
        let patience = if me.is_cornered && me.is_bogged { CORNERED } else { PATIENCE };
        // Where there is no other way, it asks ever more seldom.
        let patience = patience.max(self.gave_up_at / 4.0) * (1.0 + me.lot);
        if (waited > patience || waited > CORNERED / 3.0 && me.is_cornered && is_urged())
            && self.turn_back(now, near, walker)
        {
            self.gave_up_at = self.stay.seconds;
        }
    }

    /// Plans round those on its route, if any of them comes the other way, and says whether so.
    #[cold]
    fn turn_back(&self, now: &Situation, near: &Neighbors, walker: &mut Navigator) -> bool {
        let (me, Some(route)) = (near.me, &walker.corridor) else { return false };
        let is_on_route = |body: &&Member| {
            let mut legs = route.walked_legs(me.feet, AHEAD * now.body_size());
            let here = body.position().distance(me.position());
            body.role != Role::Landing
                && legs.any(|[from, to]| {
                    distance_to_segment(body.position(), from, to)
                        < me.comfortable_distance(body).min(here - 1e-3)
                })
        };
        let jam = || near.all().iter().map(|other| other.body).filter(is_on_route);
        let comes = |body: &Member| body.opposes(me) || body.is_cornered && !body.has_turned_back;
        if !jam().any(|body| body.role == Role::Walking && comes(body)) {
            return false;
        }
        let share = KEEP_OUT[usize::from(self.gave_up_at > 0.0)];
        for body in jam().rev() {
            walker.planner.keep_outs.add(KeepOut {
                center: body.feet,
                radius: (share * me.least_distance(body) - me.radius).max(body.radius / 4.0),
                cause: Cause::Jam(SHUNNED_FOR),
            });
        }
        match me.is_cornered {
            true => walker.planner.avoid_jam(f32::MAX, walker.place_to_withdraw(now)),
            // The jam is as likely to last as long again as it has, so a longer way round is not worth it.
            false => walker.planner.avoid_jam(self.stay.seconds * now.gait.speed, None),
        }
        true
    }
}

impl Navigator {
    #[inline]
    pub fn has_turned_back(&self) -> bool {
        self.planner.withdraws() || self.planner.keep_outs.has_jam() && self.planner.is_content()
    }
}
