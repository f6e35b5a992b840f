//! A walker that waits for a link, or is on one, among others.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    conduct::{BLAME, Conduct},
    contact::{COURTESY, keep_apart},
    lane_choice::choose_lane,
    link_turns::{Claim, Turn, WAITING_RADII},
    member::{Member, Role},
    neighbors::{Crowd, Neighbors},
    refuge::room_needed,
};
use crate::agent::{
    corridor::Corridor, navigator::Navigator, situation::Situation, state::WalkEvent,
    steering::Wish, withdrawal::LONGEST_CATWALK,
};
use crate::graph::links::LinkId;

/// The least seconds for which one on a link presses those that it cannot edge round. It then gives them
/// room for as long, since they may be hemmed in, and tries again.
const FORBEARANCE: f32 = 0.7;
/// That room, in radii.
const ROOM: f32 = 0.9;
/// After so many tries it squeezes past them.
const MOST_TRIES: f32 = 2.0;
/// The share of its step that must be left for it to edge round someone.
const LEAST_HEADWAY: f32 = 0.1;

/// What the others leave of a step along a link.
#[derive(Default)]
struct Leeway<'c> {
    held_by: Option<&'c Member>,
    /// How it moves besides.
    aside: Vec2,
    /// If it then still pressed on, the other would shrink from it, and not use the room.
    gives_room: bool,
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
        if walker.is_tick && !self.is_in_chain {
            let me = &crowd.members[claim.member as usize];
            self.end_of_chain = end_of_narrow_way(now, walker, crowd, me, claim.from);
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

    /// Called as it takes a new way. If that starts on a catwalk, no link has claimed the far end for it.
    #[inline]
    pub fn set_out(&mut self, now: &Situation, walker: &Navigator, crowd: &Crowd, me: &Member) {
        let has_link = |way: &Corridor| way.next_link(walker.feet).is_some();
        if self.claimed.is_none()
            && self.retreat.is_none()
            && walker.corridor.as_ref().is_some_and(has_link)
        {
            self.claim_way_out(now, walker, crowd, me);
        }
    }

    /// Claims the link by which it will leave a narrow way, so that no more come in by that.
    pub fn claim_way_out(
        &mut self,
        now: &Situation,
        walker: &Navigator,
        crowd: &Crowd,
        me: &Member,
    ) {
        if !self.is_in_chain {
            self.end_of_chain = end_of_narrow_way(now, walker, crowd, me, walker.feet);
            self.is_in_chain = self.end_of_chain.is_some();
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
        let (mut metres, mut aside, mut push) = (now.gait.speed * now.seconds, Vec3::ZERO, None);
        if let (Some(claim), Some(mut crossing)) = (
            self.own_claim(crowd),
            walker.crossing.as_deref().copied().filter(|on| on.arc.is_none()),
        ) {
            self.wait.contest(walker.lot);
            let step = crossing.advance(walker.feet, metres, now.seconds) - walker.feet;
            let held_for = &mut walker.approach.held_for;
            let leeway = self.mind_others_on_link(now, crowd, claim, step, *held_for);
            let held_by = leeway.held_by;
            aside = leeway.aside.extend(0.0).xzy();
            *held_for = if held_by.is_some() { *held_for + now.seconds } else { 0.0 };
            if let Some(body) = held_by {
                metres = 0.0;
                push = (!leeway.gives_room).then(|| step.xz().normalize_or_zero() * now.gait.speed);
                if *held_for > 1.0
                    && !std::mem::replace(&mut walker.approach.has_reported_hold, true)
                {
                    walker.events.push(WalkEvent::HeldBack(body.id));
                }
            }
        }
        if let Some((shift, heading)) = self.recover_among_others(now, walker, crowd) {
            (metres, aside, push) = (0.0, shift, Some(heading * now.gait.speed));
        }
        let feet = walker.step_off_grid(now, metres, aside);
        let velocity = push.unwrap_or(walker.velocity.xz());
        self.wish = Wish {
            heading: velocity.normalize_or_zero(),
            speed: velocity.length(),
            reach: now.gait.speed,
        };
        (self.push, self.safe_for, self.wriggle) = (velocity, 0.0, None);
        (self.retreat, self.yielding, self.bottleneck, self.tide) = (None, None, None, None);
        feet
    }

    fn mind_others_on_link<'c>(
        &mut self,
        now: &Situation,
        crowd: &'c Crowd,
        claim: &Claim,
        step: Vec3,
        held_for: f32,
    ) -> Leeway<'c> {
        let me = &crowd.members[claim.member as usize];
        let mut near = Neighbors::none(crowd, me);
        near.find(claim.member, self.has_landing, me.radius + 2.0 * step.length());
        // From a ladder, it would back off to where it comes down on someone else.
        let is_level = step.xz().length() > step.y.abs();
        // One who stays before it will soon give room, which it must neither bar nor take.
        let hangs_back = is_level && held_for > FORBEARANCE / 2.0;
        let room = if hangs_back { 2.0 * ROOM * me.radius } else { 0.0 };
        let ahead = me.feet + step + step.normalize_or_zero() * room;
        if let Some(leader) = crowd.leader_on_link(claim, ahead) {
            let aside = if hangs_back { giving_room(now, &near) } else { Vec2::ZERO };
            return Leeway { held_by: Some(leader), aside, gives_room: false };
        }
        let beside = || near.all().iter().filter(|other| other.body.role != Role::Landing);
        let (nearest, shift) = (beside().next(), keep_apart(&near, step.xz()));
        let is_barred = shift.extend(step.y).length() < LEAST_HEADWAY * step.length();
        let on_landing = crowd
            .on_landing(claim, me.feet + step)
            .or_else(|| crowd.passing_under(me, me.feet + step, now.seconds));
        let tries = self.barred_for / (2.0 * FORBEARANCE * (1.0 + me.lot));
        let may_squeeze = !me.is_solid && beside().all(|other| !other.body.is_solid);
        if tries >= MOST_TRIES && on_landing.is_none() && is_barred && may_squeeze {
            return Leeway::default();
        }
        let gives_room = tries.fract() > 0.5 && is_level;
        let by = on_landing.or(nearest.filter(|_| is_barred || gives_room).map(|other| other.body));
        if by.is_some() || gives_room {
            self.barred_for += now.seconds;
        }
        if by.is_none() {
            return Leeway { aside: shift - step.xz(), ..Leeway::default() };
        }
        let aside = if gives_room { giving_room(now, &near) } else { Vec2::ZERO };
        Leeway { held_by: by, aside, gives_room }
    }
}

/// The last link to which a walker's route leads, `from` a point, with no place to pass the others.
fn end_of_narrow_way(
    now: &Situation,
    walker: &Navigator,
    crowd: &Crowd,
    me: &Member,
    from: Vec3,
) -> Option<LinkId> {
    // One who is much wider would not fit there at all.
    let radius = crowd.widest_binned.clamp(me.radius, 2.0 * me.radius);
    // Two who only just fit would wedge each other, with nowhere to back out to.
    let needed = room_needed(me, &Member { radius, ..*me }) + 1.5 * radius;
    let (view, size) = (&now.view, now.body_size());
    let has_room =
        |place: Vec3| view.locate_near(place).is_none_or(|(at, _)| view.is_wide(at, needed));
    walker.corridor.as_ref()?.end_of_narrow_way(from, 2.0 * size, LONGEST_CATWALK * size, has_room)
}

/// This frame's move away from all who are close.
fn giving_room(now: &Situation, near: &Neighbors) -> Vec2 {
    let room = ROOM * near.me.radius;
    let bodies = near.within(room).filter(|other| other.body.role != Role::Landing);
    let away: Vec2 = bodies.map(|other| other.toward * (other.gap / room - 1.0)).sum();
    keep_apart(near, away.clamp_length_max(0.5) * now.gait.speed * now.seconds)
}
