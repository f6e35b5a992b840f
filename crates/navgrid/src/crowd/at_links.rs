//! A walker that waits for a link, or is on one, among others.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    conduct::{BLAME, Conduct},
    contact::{COURTESY, keep_apart},
    lane_choice::choose_lane,
    link_turns::{Claim, Turn, WAITING_RADII},
    neighbors::{Crowd, Neighbors},
};
use crate::agent::{navigator::Navigator, situation::Situation, state::WalkEvent, steering::Wish};

/// Seconds after which one on a link squeezes past those that it cannot edge round. They may be hemmed in.
const FORBEARANCE: f32 = 1.0;
/// The share of its step that must be left for it to edge round someone.
const LEAST_HEADWAY: f32 = 0.1;

/// What a walker on a link does in one frame.
enum OnLink {
    /// It ends `aside` of where its step along the link would take it.
    Goes { aside: Vec2 },
    /// It has others make way for `push`.
    Waits { push: Vec2 },
}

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
        let metres = now.gait.speed * now.seconds;
        let (feet, velocity) = match self.go_along_link(now, walker, crowd) {
            OnLink::Goes { aside } => {
                (walker.step_off_grid(now, metres, aside), walker.velocity.xz())
            }
            OnLink::Waits { push } => (walker.step_off_grid(now, 0.0, Vec2::ZERO), push),
        };
        self.wish = Wish {
            heading: velocity.normalize_or_zero(),
            speed: velocity.length(),
            reach: now.gait.speed,
        };
        (self.push, self.safe_for) = (velocity, 0.0);
        (self.retreat, self.yielding, self.bottleneck) = (None, None, None);
        feet
    }

    /// It waits for those before it on the link, and edges round those who stand beside that.
    fn go_along_link(&mut self, now: &Situation, walker: &mut Navigator, crowd: &Crowd) -> OnLink {
        const STRAIGHT: OnLink = OnLink::Goes { aside: Vec2::ZERO };
        let crossing = walker.crossing.as_deref().copied().filter(|on| on.arc.is_none());
        let Some((claim, mut crossing)) = self.own_claim(crowd).zip(crossing) else {
            return STRAIGHT;
        };
        self.wait.contest(walker.lot);
        let next = crossing.advance(walker.feet, now.gait.speed * now.seconds, now.seconds);
        let (me, step) = (&crowd.members[claim.member as usize], next - walker.feet);
        let held_for = std::mem::take(&mut walker.approach.held_for) + now.seconds;
        let (body, push) = if let Some(ahead) = crowd.in_the_way_on_link(claim, next) {
            (ahead, Vec2::ZERO)
        } else if let Some(beside) = crowd.brushed_on_link(claim, next) {
            let mut near = Neighbors::none(crowd, me);
            near.find(claim.member, self.has_landing, me.radius + step.length());
            let shift = keep_apart(&near, step.xz());
            if shift.extend(step.y).length() > LEAST_HEADWAY * step.length() {
                return OnLink::Goes { aside: shift - step.xz() };
            } else if held_for > FORBEARANCE && !(me.is_solid || beside.is_solid) {
                walker.approach.held_for = held_for;
                return STRAIGHT;
            }
            (beside, step.xz().normalize_or_zero() * now.gait.speed)
        } else {
            return STRAIGHT;
        };
        walker.approach.held_for = held_for;
        if held_for > 1.0 && !std::mem::replace(&mut walker.approach.has_reported_hold, true) {
            walker.events.push(WalkEvent::HeldBack(body.id));
        }
        OnLink::Waits { push }
    }
}
