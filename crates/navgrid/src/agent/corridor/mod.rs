//! The part of a path that a walker still has before it.

mod follow;
mod links;
mod rejoin;

use std::collections::VecDeque;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{keep_out::KeepOuts, situation::Situation};
use crate::{
    graph::{cell_point::CellPoint, links::LinkId, view::GraphView},
    lattice::silhouette::Footprints,
    path::result::Path,
};

#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub point: Vec3,
    /// The link that leads here from the corner before.
    pub link: Option<LinkId>,
    /// Metres from here to the end.
    left: f32,
}

/// What lies at the end of a corridor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// A floor within the goal's range.
    InRange,
    /// The goal's own point, or the floor that stands in for it.
    Point,
    /// The nearest floor to a goal that cannot be reached.
    Nearest,
    /// Something that has come to block the way.
    Cut,
    /// Where it [came in](super::withdrawal) by a link, and will wait for others to come out.
    Withdrawal,
}

#[derive(Clone, Debug)]
pub struct Corridor {
    /// Never empty: the last corner stays, so that a walker who is pushed away can return.
    corners: VecDeque<Corner>,
    /// Copies of the first two, which are read in every frame and would each time miss the cache.
    corner: Corner,
    corner_after: Option<Corner>,
    heading_after: Option<Vec2>,
    /// Where the present leg began.
    from: Vec3,
    pub ending: Ending,
    /// The goal that the end serves.
    pub goal: Vec3,
    /// What it cost beyond its length on the cheapest ground, when it was found or last reviewed.
    surcharge: f32,
}

impl Corridor {
    pub fn new(path: &Path, ending: Ending, goal: Vec3) -> Self {
        let corners = path.corners().map(|(index, link)| Corner {
            point: path.points()[index],
            link,
            left: 0.0,
        });
        let corners: VecDeque<Corner> = corners.collect();
        let mut route = Self {
            corner: corners[0],
            corner_after: None,
            heading_after: None,
            corners,
            from: path.start(),
            ending,
            goal,
            surcharge: 0.0,
        };
        route.measure();
        if route.corner_after().is_some_and(|second| second.link.is_none()) {
            route.pass_corner();
        }
        route
    }

    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.corners.iter().map(|corner| corner.point)
    }

    pub fn corner(&self) -> Vec3 {
        self.corner.point
    }

    pub fn corner_after(&self) -> Option<&Corner> {
        self.corner_after.as_ref()
    }

    pub fn end(&self) -> Vec3 {
        self.corners[self.corners.len() - 1].point
    }

    #[inline]
    pub fn remaining(&self, feet: Vec3) -> f32 {
        feet.distance(self.corner()) + self.corner.left
    }

    pub fn pass_corner(&mut self) {
        if self.corners.len() > 1 {
            self.from = self.corner();
            self.corners.pop_front();
            self.corners[0].link = None;
            self.copy_front();
        }
    }

    fn copy_front(&mut self) {
        (self.corner, self.corner_after) = (self.corners[0], self.corners.get(1).copied());
        let walked = self.corner_after.filter(|after| after.link.is_none());
        self.heading_after =
            walked.map(|after| (after.point - self.corner()).xz().normalize_or_zero());
    }

    fn measure(&mut self) {
        let (mut left, mut after) = (0.0, self.end());
        for corner in self.corners.iter_mut().rev() {
            left += corner.point.distance(after);
            (corner.left, after) = (left, corner.point);
        }
        self.copy_front();
    }

    /// The cost of the rest of the corridor. If it is blocked, it is cut off there.
    pub fn review<'g>(&mut self, view: &GraphView<'g>, here: CellPoint<'g>) -> Option<f32> {
        let (mut at, mut total) = (here, 0.0);
        for (index, corner) in self.corners.iter().enumerate() {
            match leg(view, at, corner.point, corner.link) {
                Ok((end, cost)) => (at, total) = (end, total + cost),
                Err(last) => {
                    self.corners.truncate(index);
                    let point = view.position(last);
                    self.corners.push_back(Corner { point, link: None, left: 0.0 });
                    self.ending = Ending::Cut;
                    self.measure();
                    return None;
                }
            }
        }
        self.set_cost(view, view.position(here), total);
        Some(total)
    }

    /// Takes note of what the rest of it costs from `feet`.
    pub fn set_cost(&mut self, view: &GraphView, feet: Vec3, cost: f32) {
        self.surcharge = (cost - self.remaining(feet) * cheapest_metre(view)).max(0.0);
    }

    /// The way that it goes over the `metres` after the next corner.
    pub fn course_after(&self, mut metres: f32) -> Option<Vec2> {
        let mut at = self.corner();
        for corner in self.corners.iter().skip(1) {
            let leg = at.distance(corner.point);
            (at, metres) = (at.move_towards(corner.point, metres), metres - leg);
            if metres <= 0.0 {
                break;
            }
        }
        (at - self.corner()).xz().try_normalize()
    }

    /// The corners before the next link.
    pub fn walked_points(&self) -> impl Iterator<Item = Vec3> {
        self.corners.iter().take_while(|corner| corner.link.is_none()).map(|corner| corner.point)
    }

    pub fn is_one_plain_leg(&self) -> bool {
        self.corner_after.is_none() && self.surcharge < 0.01
    }

    /// A cost that the rest of the corridor does not exceed. It reads no cell.
    pub fn cost_at_most(&self, view: &GraphView, feet: Vec3) -> f32 {
        self.remaining(feet) * cheapest_metre(view) + self.surcharge
    }

    /// Whether a change after the revision `since` may bear on the next `metres` of the corridor.
    pub fn is_touched(&self, now: &Situation, feet: Vec3, since: u64, metres: f32) -> bool {
        let (start, corner) = (feet.xz(), self.corner().xz());
        if start.distance_squared(corner) >= metres * metres {
            let leg = [start, start.move_towards(corner, metres)];
            return now.changes_along(since, leg).lie_across(leg);
        }
        let ends = self.legs(feet, metres).map(|[_, end]| end);
        let changed = now.changes_along(since, ends.chain([start]));
        !changed.is_empty() && self.legs(feet, metres).any(|leg| changed.lie_across(leg))
    }

    /// Whether such changes have left all of it open, and no dearer. It walks only the legs that they
    /// touch, and is false if one of those is a link or over dear ground.
    pub fn is_unharmed(&self, now: &Situation, feet: Vec3, since: u64) -> bool {
        let (view, starts) = (&now.view, || std::iter::once(feet).chain(self.points()));
        let changed = now.changes_along(since, starts().map(|point| point.xz()));
        let is_plain = |from: Vec3, to: &Corner| {
            let ends = view.locate(from).zip(view.locate(to.point)).filter(|_| to.link.is_none());
            let least = from.xz().distance(to.point.xz()) * cheapest_metre(view);
            ends.and_then(|(from, to)| view.leg_cost(from, to, None))
                .is_some_and(|cost| cost <= least + view.cell_size / 16.0)
        };
        changed.is_empty()
            || starts().zip(&self.corners).all(|(from, to)| {
                !changed.lie_across([from.xz(), to.point.xz()]) || is_plain(from, to)
            })
    }

    /// Those [legs](Self::legs) that come before the next link.
    pub fn walked_legs(&self, feet: Vec3, metres: f32) -> impl Iterator<Item = [Vec2; 2]> {
        self.legs(feet, metres).zip(self.walked_points()).map(|(leg, _)| leg)
    }

    /// The ends of each leg within the next `metres`, from above.
    fn legs(&self, feet: Vec3, metres: f32) -> impl Iterator<Item = [Vec2; 2]> {
        self.points().scan((feet.xz(), metres), |(from, left), point| {
            let (start, end) = (*from, from.move_towards(point.xz(), *left));
            let is_within = *left > 0.0;
            (*from, *left) = (end, *left - start.distance(point.xz()));
            is_within.then_some([start, end])
        })
    }

    /// The way on from the next corner, unless a link starts there.
    #[inline]
    pub fn heading_after(&self) -> Option<Vec2> {
        self.heading_after
    }

    /// Whether the next `metres` towards the corner are open. Long lines are costly to follow.
    pub fn is_open_for<'g>(&self, view: &GraphView<'g>, at: CellPoint<'g>, metres: f32) -> bool {
        let way = view.in_metres(view.delta_to(at, self.corner())).clamp_length_max(metres);
        view.graph.trace(at, view.in_units(way)).is_some()
    }

    /// The same, round any corners.
    pub fn is_open_within<'g>(
        &self,
        view: &GraphView<'g>,
        mut at: CellPoint<'g>,
        mut metres: f32,
    ) -> bool {
        for corner in &self.corners {
            let way = view.in_metres(view.delta_to(at, corner.point));
            if way.length() > metres && corner.link.is_none() {
                return view.graph.trace(at, view.in_units(way.clamp_length_max(metres))).is_some();
            }
            let Ok((end, _)) = leg(view, at, corner.point, corner.link) else { return false };
            (at, metres) = (end, (metres - way.length()).max(0.0));
        }
        true
    }

    /// Bends the last leg to a new end, or adds a leg. False if neither can be walked.
    pub fn move_end<'g>(
        &mut self,
        view: &GraphView<'g>,
        here: CellPoint<'g>,
        point: Vec3,
        keep_outs: &KeepOuts,
    ) -> bool {
        /// The most corners that are dropped at once, so that the work is bounded.
        const MOST_DROPPED: usize = 3;
        let sees_end = |kept: usize| {
            let from = match kept.checked_sub(1) {
                Some(last) => view.locate_near(self.corners[last].point).map(|near| near.0),
                None => Some(here),
            };
            from.is_some_and(|from| {
                !keep_outs.lie_across(view, view.position(from), point)
                    && view.walk_straight(from, point).is_ok()
            })
        };
        let count = self.corners.len();
        let after_links = self.corners.iter().rposition(|corner| corner.link.is_some());
        let fewest = after_links.map_or(0, |last| last + 1).max(count.saturating_sub(MOST_DROPPED));
        let bent = (fewest..count).rev().take_while(|kept| sees_end(*kept)).last();
        let Some(kept) = bent.or_else(|| sees_end(count).then_some(count)) else { return false };
        self.corners.truncate(kept);
        self.corners.push_back(Corner { point, link: None, left: 0.0 });
        self.measure();
        true
    }
}

impl Situation<'_> {
    #[inline]
    fn changes_along(&self, since: u64, points: impl IntoIterator<Item = Vec2>) -> Footprints {
        self.changes.along(since..self.view.revision(), points.into_iter(), self.view.cell_size)
    }
}

fn cheapest_metre(view: &GraphView) -> f32 {
    view.graph.least_cost() * view.graph.metric.straight as f32
}

/// The end and the cost of one leg, or the cell point at which it is blocked.
fn leg<'g>(
    view: &GraphView<'g>,
    from: CellPoint<'g>,
    to: Vec3,
    link: Option<LinkId>,
) -> Result<(CellPoint<'g>, f32), CellPoint<'g>> {
    let exact = view.locate(to).and_then(|end| Some((end, view.leg_cost(from, end, link)?)));
    if exact.is_some() || link.is_some() {
        return exact.ok_or(from);
    }
    let end = view.walk_straight(from, to)?;
    // The line grazes a corner, so a line from the nearest centre is costed in its place.
    let length = view.graph.metric.line_length(view.in_metres(end.fixed() - from.fixed()));
    let nearby = view.leg_cost(CellPoint::center(from.cell), end, None);
    Ok((end, nearby.unwrap_or(length * from.cell.cost())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Area, Bounds, ChangeLog, Floor, Gait, Grid, PathQuery, fixtures::*};

    pub const WALLED: [&str; 4] = ["...#....", "...#....", "...#....", "........"];

    pub fn round_the_wall(grid: &Grid) -> Corridor {
        let path = grid.find_path(&PathQuery::new(at(0, 0), at(7, 0))).unwrap();
        Corridor::new(&path, Ending::Point, at(7, 0))
    }

    #[test]
    fn a_review_cuts_the_corridor_where_it_is_blocked() {
        let (open, shut) = (map(&WALLED), map(&["...#...."; 4]));
        let mut corridor = round_the_wall(&open);
        assert!(corridor.review(&view(&open), center(&open, 0, 0)).is_some());
        assert_eq!(corridor.review(&view(&shut), center(&shut, 0, 0)), None);
        assert_eq!((corridor.ending, corridor.end()), (Ending::Cut, at(2, 3)));
    }

    #[test]
    fn the_end_follows_a_goal_and_drops_the_corners_that_it_no_longer_needs() {
        let grid = map(&WALLED);
        let mut corridor = round_the_wall(&grid);
        assert!(corridor.move_end(
            &view(&grid),
            center(&grid, 0, 0),
            at(7, 3),
            &KeepOuts::default()
        ));
        assert_eq!(corridor.points().collect::<Vec<_>>(), [at(2, 3), at(7, 3)]);
    }

    #[test]
    fn only_a_change_that_blocks_a_leg_or_makes_it_dearer_harms_the_corridor() {
        let walled = |x, z| if x == 20 && z < 15 { '#' } else { '.' };
        let before = field(40, 20, walled);
        let path = before.find_path(&PathQuery::new(at(5, 0), at(39, 15))).unwrap();
        let corridor = Corridor::new(&path, Ending::Point, at(39, 15));
        let is_unharmed = |column: (i32, i32), floor| {
            let (mut edit, mut changes) = (before.edit(), ChangeLog::default());
            edit.set_cell(column.into(), floor).unwrap();
            let update = edit.commit();
            changes.record(update.grid.revision(), &update.changed);
            let now = Situation::new(update.grid.default_view(), &changes, Gait::default(), 0.1);
            corridor.is_unharmed(&now, at(5, 0), before.revision())
        };
        let shut = [(30, 5), (30, 16), (30, 15)].map(|column| is_unharmed(column, None));
        assert_eq!(shut, [true, true, false]);
        assert!(!is_unharmed((30, 15), Some(Floor::at(0.0).with_area(Area::named("swamp")))));
    }

    #[test]
    fn only_a_box_on_a_leg_touches_the_corridor() {
        let grid = map(&WALLED);
        let touches = |x, z, metres| {
            let (mut changes, revision) = (ChangeLog::default(), grid.revision());
            changes.record(revision, &[Bounds::around(at(x, z), Vec3::ZERO)]);
            let now = Situation::new(grid.default_view(), &changes, Gait::default(), 0.1);
            round_the_wall(&grid).is_touched(&now, at(0, 0), revision - 1, metres)
        };
        assert_eq!(
            [(3, 3), (0, 3), (4, 0)].map(|(x, z)| touches(x, z, 99.0)),
            [true, false, false]
        );
        assert_eq!([3.0, 4.0].map(|metres| touches(3, 3, metres)), [false, true]);
    }
}
