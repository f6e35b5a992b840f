//! Places that bodies pass one by one, such as doors.
//!
//! Those who make for one merge like a zip. Each lets the one before it get a lead, so they go
//! through at speed, and no arch forms that would hold them all up.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{member::Member, neighbors::Neighbors};
use crate::{
    agent::{navigator::Navigator, situation::Situation},
    graph::{cell_ref::CellRef, view::GraphView},
    lattice::{
        coords::column_at,
        direction::{EAST, SOUTH, SOUTH_EAST, SOUTH_WEST, STEPS, opposite},
    },
};

/// The radii of room for a body's axis under which two do not go even in a staggered line.
const NARROW: f32 = 1.8;
/// The radii of its way on which a walker looks for one.
const FORESIGHT: f32 = 8.0;
/// The gap, in radii, within which another is company.
const COMPANY: f32 = 3.0;
/// In comfortable distances: how far before it a walker waits for its turn, and the lead that it gives.
const WAITING_LINE: f32 = 2.5;
const LEAD: f32 = 0.5;
/// Likewise, the lead of its own within which it still gives way.
const NECK_AND_NECK: f32 = 0.6;
/// Seconds in which it falls in.
const EASING: f32 = 0.3;

/// The middle of the narrowest place just ahead of a walker, if others may want to pass that with it.
pub fn find_bottleneck(now: &Situation, walker: &Navigator, near: &Neighbors) -> Option<Vec3> {
    let (view, me) = (&now.view, near.me);
    let company = near.within(COMPANY * me.radius).map(|other| other.body);
    let mut company = company.filter(|body| body.goes_freely() && me.goes_with(body));
    // Two alone make no arch, and are not worth the search.
    if company.next()?.bottleneck.is_none() && company.next().is_none() {
        return None;
    }
    let (mut cell, mut from) = (walker.here(now)?.cell, me.position());
    let (mut narrowest, mut middle) = (NARROW * me.radius, None);
    let (stride, clearing) = (view.cell_size.max(me.radius / 2.0), walker.clearing());
    for [_, to] in walker.corridor.as_ref()?.walked_legs(me.feet, FORESIGHT * me.radius) {
        let (heading, metres) = (to - from).normalize_and_length();
        for _ in 0..(metres / stride).ceil() as u32 {
            from = from.move_towards(to, stride);
            cell = view.graph.step_towards(cell, column_at(from, view.cell_size));
            if clearing.is_none_or(|open| open.depth_at(from) < narrowest / 2.0)
                && let Some([one, other]) = chord(view, cell, heading, narrowest)
            {
                // Of places that are as narrow, the first counts.
                narrowest = one.xz().distance(other.xz()) - view.cell_size / 16.0;
                middle = Some(one.midpoint(other));
            }
        }
    }
    middle
}

/// The ends of the shortest line from wall to wall across `heading`, if it is under `most` metres.
fn chord<'g>(
    view: &GraphView<'g>,
    cell: CellRef<'g>,
    heading: Vec2,
    most: f32,
) -> Option<[Vec3; 2]> {
    /// The greatest cosine between the heading and a line across it.
    const ACROSS: f32 = 0.8;
    let lines = [EAST, SOUTH, SOUTH_EAST, SOUTH_WEST].into_iter().filter_map(|direction| {
        let (way, cells) = STEPS[direction].as_vec2().normalize_and_length();
        if way.dot(heading).abs() > ACROSS {
            return None;
        }
        let (mut ends, mut length) = ([cell; 2], 0.0);
        for (end, direction) in ends.iter_mut().zip([direction, opposite(direction)]) {
            while length < most
                && let Some(next) = view.graph.try_step(*end, direction)
            {
                (*end, length) = (next, length + cells * view.cell_size);
            }
        }
        (length < most).then_some((length, ends))
    });
    lines.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, ends)| ends.map(|end| view.center(end)))
}

impl Member {
    /// The metres to a point on its way, which are negative once it has passed that.
    #[inline]
    fn way_to(&self, point: Vec3) -> f32 {
        let way = point.xz() - self.position();
        way.length().copysign(way.dot(self.heading))
    }

    /// The speed that lets another go first through a bottleneck, if it is the other's turn.
    #[inline]
    pub fn merging_speed(&self, other: &Self, seconds: f32) -> Option<f32> {
        let (mine, theirs) = self.bottleneck.zip(other.bottleneck)?;
        let (spacing, left) = (self.comfortable_distance(other), self.way_to(mine));
        let lead = left - other.way_to(theirs);
        // One who is no nearer is waited for only while it comes on, so that no ring waits for itself.
        let its_speed = other.velocity.dot(other.heading).max(0.0);
        let follows = (lead > 0.0
            || lead > -NECK_AND_NECK * spacing && its_speed > other.pace / 2.0)
            && mine.distance(theirs) < spacing
            && self.goes_freely()
            && other.goes_freely()
            && self.goes_with(other)
            && self.yields_to(other);
        follows.then(|| {
            let easing = EASING.max(2.0 * seconds);
            let in_turn = its_speed + (lead - LEAD * spacing) / easing;
            in_turn.max((left - WAITING_LINE * spacing) / easing).max(0.0)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{crowd::member::Role, fixtures::*};

    #[test]
    fn a_door_has_a_short_chord_and_a_wall_or_its_corner_has_none() {
        let grid = field(9, 10, |x, z| if x == 4 && !(4..6).contains(&z) { '#' } else { '.' });
        let across = |x, z, heading| chord(&view(&grid), cell(&grid, x, z), heading, 1.5);
        assert_eq!(across(4, 4, Vec2::X), Some([at(4, 5), at(4, 4)]));
        assert_eq!([across(3, 4, Vec2::X), across(3, 3, Vec2::Y)], [None; 2]);
    }

    #[test]
    fn of_two_who_come_abreast_the_further_waits_at_the_line_until_the_other_has_a_lead() {
        let walker = |metres: f32, aside: f32| {
            let heading = Vec2::new(1.0, aside).normalize();
            Member {
                feet: (-heading * metres).extend(0.0).xzy(),
                radius: 0.4,
                heading,
                course: Vec2::X,
                role: Role::Walking,
                bottleneck: Some(Vec3::ZERO),
                ..Member::default()
            }
        };
        let speed = |me: Member, other: Member| me.merging_speed(&other, 0.02);
        assert_eq!(speed(walker(1.9, 0.4), walker(1.8, -0.4)), Some(0.0));
        assert_eq!(speed(walker(1.8, -0.4), walker(1.9, 0.4)), None);
        assert!(speed(walker(3.0, 0.4), walker(2.9, -0.4)).unwrap() > 3.0, "not yet at the line");
        assert!(speed(walker(1.9, 0.4), walker(0.5, -0.4)).unwrap() > 3.0, "its turn has come");
        let (nearer, ahead) = (walker(1.0, 0.0), Member { pace: 3.0, ..walker(1.1, 0.9) });
        let coming = Member { velocity: ahead.heading * 3.0, ..ahead };
        assert!(speed(nearer, coming).unwrap() < 1.5 && speed(nearer, ahead).is_none());
        let elsewhere = Member { bottleneck: Some(Vec3::Z * 1.5), ..walker(1.0, -1.0) };
        assert_eq!(speed(walker(1.9, 0.4), elsewhere), None);
    }
}
