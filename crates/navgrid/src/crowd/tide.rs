//! When two crowds have blocked each other for a while, one *ebbs* as a whole, and the other *flows*.
//!
//! A front cannot give way while the rest press on from behind, and no push moves a packed crowd. So
//! word goes from body to body through both. All who ebb stop, and draw away from those before them,
//! until the others have gone by.
//!
//! The last of them may be pushed two abreast into a narrowing, from which the only way out is forward.
//! They then *turn* the tide.

use glam::{I8Vec2, Vec2, Vec3, Vec3Swizzles};

use super::{
    conduct::{BLAME, Conduct},
    member::{Member, Role},
    neighbors::{Neighbor, Neighbors},
    refuge::RefugeSearch,
    standing::Halt,
};
use crate::agent::{
    navigator::{Intent, Navigator, TICK},
    situation::Situation,
};

/// The strength of the word at the front. It loses one with each body that passes it on, so this is
/// also the most ticks by which it outlasts its cause.
const AT_FRONT: u8 = 20;
/// The gap, in radii, over which it is heard, and within which the other side keeps it going.
const EARSHOT: f32 = 5.0;
const WATCH: f32 = 4.0;
/// With fewer walkers than this in earshot, right of way settles things.
const CROWDED: usize = 7;
/// With more of them still getting on, lanes are open, and those are quicker.
const MOST_MOVING: usize = 1;
/// Seconds for which a walker has been blocked before it starts one.
const BLOCKED_FOR: f32 = 2.0;
/// Seconds for which the last of those who ebb has held up the rest before it turns the tide.
const PLUGGED_FOR: f32 = 5.0;
/// The causes that a new tide may have. Each turn adds as many, and so prevails over them all.
const CAUSES: u16 = 256;
/// After so many turns both sides must be stuck, and another would not help.
const MOST_TURNS: u16 = 8;
/// Word passes only if the cosine between two bearings is further from zero than this.
const SURE: f32 = 0.6;
/// The gap, in radii, that those who ebb leave before them, and the most of their speed that they take for it.
const ROOM: f32 = 2.5;
const HASTE: f32 = 0.8;
/// One who is urged back by more than this share of its speed, and has less than that, is stranded.
const URGED: f32 = 0.4;
const SLOW: f32 = 0.15;
/// The body sizes by which it then goes back.
const BACK: f32 = 3.0;
/// The body sizes along its route to the point that it takes its bearing from.
const AHEAD: f32 = 6.0;

/// The word that a walker has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tide {
    /// The lot of whoever started it. Where two meet, all go by the greater, so the sides agree.
    cause: u16,
    strength: u8,
    ebbs: bool,
}

/// The way that a walker's route goes, whatever it does for now. It tells the sides apart.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bearing(I8Vec2);

impl Bearing {
    const UNIT: f32 = 100.0;

    #[inline]
    pub fn of(way: Vec2) -> Self {
        Self((way.normalize_or_zero() * Self::UNIT).as_i8vec2())
    }

    fn vector(self) -> Vec2 {
        self.0.as_vec2() / Self::UNIT
    }
}

impl Tide {
    #[inline]
    pub fn ebbs(self) -> bool {
        self.ebbs
    }

    #[inline]
    pub fn flows(self) -> bool {
        !self.ebbs
    }

    /// On a tick: the word that a walker has, and from whom. It has been `blocked_for` some seconds.
    #[inline]
    pub fn at<'c>(near: &Neighbors<'c>, blocked_for: f32) -> Option<(Self, &'c Member)> {
        let me = near.me;
        let told = |other: &Neighbor<'c>| {
            let tide = other.body.tide.filter(|tide| tide.strength > 1)?;
            let cosine = me.alignment_with(other.body);
            let ebbs = tide.ebbs == (cosine > 0.0);
            let is_front =
                ebbs && tide.flows() && other.gap < WATCH * me.radius && is_coming(other);
            let strength = if is_front { AT_FRONT } else { tide.strength - 1 };
            // If all who came by could flow, a busy place would never let the others go again.
            let is_of_it = ebbs || me.tide.is_some() || me.is_stalled;
            (cosine.abs() > SURE && is_of_it)
                .then_some((Self { strength, ebbs, ..tide }, other.body))
        };
        let heard = near.within(EARSHOT * me.radius).filter_map(told).max_by_key(|told| told.0);
        heard.or_else(|| (blocked_for > BLOCKED_FOR).then(|| Self::begin(near))?)
    }

    fn begin<'c>(near: &Neighbors<'c>) -> Option<(Self, &'c Member)> {
        let me = near.me;
        let blocks = |body: &&Member| {
            body.role == Role::Walking
                && body.is_bogged
                && me.alignment_with(body) < -SURE
                && me.yields_to(body)
        };
        let other = near.within(me.radius).map(|other| other.body).find(blocks)?;
        let walkers =
            || near.within(EARSHOT * me.radius).filter(|near| near.body.role == Role::Walking);
        let moving = walkers().filter(|near| !near.body.is_bogged).count();
        let cause = (me.lot * f32::from(CAUSES - 1)) as u16;
        let tide = Self { cause, strength: AT_FRONT, ebbs: true };
        (walkers().count() >= CROWDED && moving <= MOST_MOVING).then_some((tide, other))
    }

    fn turned(self) -> Self {
        let turned = Self { cause: self.cause + CAUSES, strength: AT_FRONT, ebbs: false };
        if self.cause / CAUSES < MOST_TURNS { turned } else { self }
    }
}

impl Conduct {
    /// On a tick: takes its bearing, and hears, starts or turns a tide.
    #[inline]
    pub fn mind_tide(&mut self, now: &Situation, walker: &Navigator, near: &Neighbors) {
        // Those at a link take turns by rules of their own, and one who has halted is of no side.
        let goes_on = matches!(walker.intent, Intent::Follow(_))
            && self.standoff.halt == Halt::None
            && walker.stop().is_none()
            && walker.next_link().is_none();
        let Some(way) = walker.corridor.as_ref().filter(|_| goes_on) else {
            return (self.tide, self.bearing) = Default::default();
        };
        // In a jam its next corner may lie any way.
        let is_jammed = near.me.is_bogged || self.retreat.is_some() || self.tide.is_some();
        let further = is_jammed
            .then(|| way.walked_legs(walker.feet, AHEAD * now.body_size()).last())
            .flatten();
        self.bearing = Bearing::of(
            further.map_or(self.wish.heading + self.course, |[_, end]| end - walker.feet.xz()),
        );
        let blocked_for = self.gridlock.blocked_for();
        self.plugged_for = match self.ebbs() {
            true => blocked_for.min(self.plugged_for + TICK * f32::from(is_plug(near))),
            false => 0.0,
        };
        let is_stuck = self.plugged_for > PLUGGED_FOR;
        let word = Tide::at(near, blocked_for)
            .map(|(tide, by)| (if tide.ebbs && is_stuck { tide.turned() } else { tide }, by));
        let before = std::mem::replace(&mut self.tide, word.map(|(tide, _)| tide));
        match word {
            Some((tide, by)) if tide.ebbs() => self.blamed = Some((by.id, BLAME)),
            Some(_) if !before.is_some_and(Tide::flows) => self.retreat = None,
            _ => {}
        }
    }
}

/// Whether a walker is pressed from the front, and has nobody at its back.
fn is_plug(near: &Neighbors) -> bool {
    let (radius, bearing) = (near.me.radius, near.me.bearing.vector());
    near.within(radius / 2.0).any(|other| other.toward.dot(bearing) > 0.3)
        && near.within(radius).all(|other| other.toward.dot(bearing) > -SURE)
}

fn is_coming(other: &Neighbor) -> bool {
    other.toward.dot(other.body.bearing.vector()) < 0.0
}

impl Member {
    fn alignment_with(&self, other: &Self) -> f32 {
        self.bearing.vector().dot(other.bearing.vector())
    }

    /// Whether it is for this one to make way, if the tide settles that: one who ebbs does so for one who
    /// flows, and the rear of those who ebb for their front.
    #[inline]
    pub fn yields_by_tide(&self, other: &Self) -> Option<bool> {
        let (mine, theirs) = self.tide.zip(other.tide)?;
        let is_in_file =
            mine.ebbs && mine != theirs && !(self.is_retreating || other.is_retreating);
        match mine.ebbs == theirs.ebbs {
            true => is_in_file.then_some(mine < theirs),
            false => Some(mine.ebbs),
        }
    }
}

/// The way that one who ebbs draws back, no longer than one.
pub fn draw_back(near: &Neighbors) -> Vec2 {
    let (me, room) = (near.me, ROOM * near.me.radius);
    let is_before = |other: &&Neighbor| {
        other
            .body
            .tide
            .is_some_and(|tide| if tide.ebbs { Some(tide) > me.tide } else { is_coming(other) })
    };
    let urges = near.within(room).filter(is_before).map(|other| {
        (-other.toward - me.bearing.vector()).normalize_or_zero() * 2.0 * (1.0 - other.gap / room)
    });
    urges.sum::<Vec2>().clamp_length_max(HASTE)
}

/// Whether one who ebbs should draw back, and does not get anywhere.
#[inline]
pub fn is_stranded(near: &Neighbors) -> bool {
    let me = near.me;
    me.tide.is_some_and(Tide::ebbs)
        && me.velocity.length() < SLOW * me.top_speed
        && draw_back(near).length() > URGED
}

/// A way further from what lies ahead. Past a bend, straight back would lead into the outer wall.
pub fn way_back(search: &RefugeSearch) -> Option<Vec<Vec3>> {
    let (me, size) = (search.near.me, search.now.body_size());
    let ahead = me.feet + (me.bearing.vector() * AHEAD * size).extend(0.0).xzy();
    search.away_from(ahead, (AHEAD + BACK) * size)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Crowd;

    /// Two files each way, which meet at x = 0. Those who go east give way.
    fn blocked() -> Vec<Member> {
        let body = |nth: usize| {
            let side = if nth.is_multiple_of(2) { -1.0 } else { 1.0 };
            let way = Vec2::X * -side;
            let mut body = Member {
                feet: Vec3::new(side * (0.4 + 0.8 * (nth / 4) as f32), 0.0, (nth & 2) as f32 * 0.4),
                radius: 0.4,
                height: 1.8,
                role: Role::Walking,
                is_bogged: true,
                is_stalled: true,
                heading: way,
                course: way,
                bearing: Bearing::of(way),
                lot: (nth + 1) as f32 / 99.0,
                ..Member::default()
            };
            body.rank.urgency = side;
            body
        };
        (0..48).map(body).collect()
    }

    /// Which way each ebbs or flows after some ticks.
    fn after(ticks: u32, bodies: &mut [Member], blocked_for: f32) -> Vec<Option<bool>> {
        for _ in 0..ticks {
            let mut crowd = Crowd::default();
            bodies.iter().for_each(|body| _ = crowd.members.add(body));
            crowd.sort();
            for (own, body) in bodies.iter_mut().enumerate() {
                let mut near = Neighbors::none(&crowd, &crowd.members[own]);
                near.find(own as u32, false, 3.0);
                body.tide = Tide::at(&near, blocked_for).map(|(tide, _)| tide);
            }
        }
        bodies.iter().map(|body| body.tide.map(Tide::ebbs)).collect()
    }

    #[test]
    fn one_side_ebbs_to_its_last_body_until_the_other_has_gone() {
        let mut bodies = blocked();
        assert_eq!(after(9, &mut bodies, 1.0), [None; 48]);
        after(1, &mut bodies, 3.0);
        assert_eq!(after(50, &mut bodies, 0.0), [Some(true), Some(false)].repeat(24));
        assert!(bodies[0].yields_to(&bodies[1]) && bodies[44].yields_to(&bodies[0]));
        bodies.retain(|body| body.heading.x > 0.0);
        assert_eq!(after(21, &mut bodies, 3.0), [None; 24]);
    }

    #[test]
    fn those_who_only_come_by_do_not_keep_it_going() {
        let mut bodies = blocked();
        after(20, &mut bodies, 3.0);
        for body in bodies.iter_mut().filter(|body| body.heading.x < 0.0) {
            (body.tide, body.is_stalled) = (None, false);
        }
        assert_eq!(after(21, &mut bodies, 0.0), [None; 48]);
    }

    #[test]
    fn the_last_of_those_who_ebb_can_turn_it() {
        let mut bodies = blocked();
        after(20, &mut bodies, 3.0);
        bodies[44].tide = bodies[44].tide.map(Tide::turned);
        assert_eq!(after(50, &mut bodies, 0.0), [Some(false), Some(true)].repeat(24));
    }

    #[test]
    fn only_the_last_of_a_file_that_is_pressed_from_the_front_plugs_it() {
        let mut crowd = Crowd::default();
        let mut bodies = blocked();
        bodies.retain(|body| body.feet.z == 0.0);
        bodies.iter().for_each(|body| _ = crowd.members.add(body));
        crowd.members.add(&Member { feet: Vec3::X * -20.0, ..bodies[0] });
        crowd.sort();
        let plugs = (0..).zip(&*crowd.members).filter(|(own, body)| {
            let mut near = Neighbors::none(&crowd, body);
            near.find(*own, false, 3.0);
            is_plug(&near)
        });
        assert_eq!(Vec::from_iter(plugs.map(|plug| plug.0)), [22, 23]);
    }

    #[test]
    fn the_lighter_front_begins_to_ebb() {
        let mut bodies = blocked();
        bodies.iter_mut().step_by(2).for_each(|body| body.rank.mass = 2.0);
        assert_eq!(after(50, &mut bodies, 3.0), [Some(false), Some(true)].repeat(24));
    }

    #[test]
    fn if_both_sides_begin_to_ebb_they_agree_on_one() {
        let mut bodies = blocked();
        for (nth, cause) in [(0, 5), (1, 9)] {
            bodies[nth].tide = Some(Tide { cause, strength: AT_FRONT, ebbs: true });
        }
        assert_eq!(after(50, &mut bodies, 0.0), [Some(false), Some(true)].repeat(24));
    }

    #[test]
    fn none_starts_among_a_few_or_while_others_get_on() {
        let mut in_lanes = blocked();
        in_lanes[2..].iter_mut().for_each(|body| body.is_bogged = body.feet.z == 0.0);
        assert_eq!(after(9, &mut in_lanes, 9.0), [None; 48]);
        assert_eq!(after(9, &mut blocked()[..6], 9.0), [None; 6]);
    }
}
