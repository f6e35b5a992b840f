//! A walker that waits for a link, or is on one, among others.

use glam::{Vec3, Vec3Swizzles};

use super::{
    conduct::{BLAME, Conduct},
    contact::COURTESY,
    lane_choice::choose_lane,
    link_turns::{Claim, Turn, WAITING_RADII},
    neighbors::Crowd,
};
use crate::agent::{navigator::Navigator, situation::Situation, state::WalkEvent, steering::Wish};

/// Seconds for which one on a link waits for those beside it to step away. They may be hemmed in.
const FORBEARANCE: f32 = 1.0;

impl Conduct {
    #[inline]
    pub fn wait_for_link(
        &mut self,
        now: &Situation,
        walker: &mut Navigator,
        crowd: &Crowd,
        wish: &mut Wish,
    ) {
        walker.may_enter_link = false;
        let Some(claim) = self.own_claim(crowd) else { return };
        if walker.is_tick && choose_lane(now, walker, crowd, claim) {
            return;
        }
        let turn = crowd.turn_of(claim);
        self.is_waiting = matches!(turn, Turn::Theirs(_));
        self.wait.contest(walker.lot);
        match turn {
            Turn::Mine => walker.may_enter_link = true,
            Turn::Next(body) | Turn::Theirs(body) => self.blamed = Some((body.id, BLAME)),
        }
        // One that stands at the mouth wishes for no step, and yet gets nowhere.
        if wish.speed == 0.0 && !walker.may_enter_link {
            walker.progress.stalled += now.seconds;
        }
        if self.is_waiting {
            let spare = (wish.reach - WAITING_RADII * now.view.profile().radius).max(0.0);
            wish.speed = wish.speed.min(if spare < 0.05 { 0.0 } else { spare / COURTESY });
        }
    }

    #[inline]
    fn own_claim<'c>(&self, crowd: &'c Crowd) -> Option<&'c Claim> {
        crowd.claims_on(self.claimed?).iter().find(|claim| Some(claim.member) == self.member)
    }

    pub fn step_off_grid(
        &mut self,
        now: &Situation,
        walker: &mut Navigator,
        crowd: &Crowd,
    ) -> Vec3 {
        let mut metres = now.gait.speed * now.seconds;
        if let (Some(claim), Some(mut crossing)) = (
            self.own_claim(crowd),
            walker.crossing.as_deref().copied().filter(|on| on.arc.is_none()),
        ) {
            self.wait.contest(walker.lot);
            let next = crossing.advance(walker.feet, metres, now.seconds);
            let (body, brushes) =
                (crowd.in_the_way_on_link(claim, next), crowd.brushes_on_link(claim, next));
            let held_for = &mut walker.approach.held_for;
            *held_for = if body.is_some() || brushes { *held_for + now.seconds } else { 0.0 };
            metres *= f32::from(!brushes || *held_for > FORBEARANCE);
            if let Some(body) = body {
                metres = 0.0;
                if *held_for > 1.0
                    && !std::mem::replace(&mut walker.approach.has_reported_hold, true)
                {
                    walker.events.push(WalkEvent::HeldBack(body.id));
                }
            }
        }
        let feet = walker.step_off_grid(now, metres);
        let velocity = walker.velocity.xz();
        self.wish = Wish {
            heading: velocity.normalize_or_zero(),
            speed: velocity.length(),
            reach: now.gait.speed,
        };
        (self.push, self.safe_for) = (velocity, 0.0);
        (self.retreat, self.yielding, self.bottleneck) = (None, None, None);
        feet
    }
}
