//! Finds a place in which to let another body by.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{
    contact::allowed_share,
    lane::Lane,
    member::{Member, Role},
    neighbors::{Neighbor, Neighbors},
};
use crate::{
    agent::situation::Situation,
    graph::{cell_point::CellPoint, cell_ref::CellRef, view::GraphView},
    lattice::direction::{STEPS, directions_in},
};

/// The most cells that one search looks at.
const MOST_CELLS: usize = 1500;
/// The cells that it looks at for a free place, after finding one that is taken.
const CHOOSINESS: usize = 100;

/// A walker and what is around it, on a tick.
#[derive(Clone, Copy)]
pub struct RefugeSearch<'a, 'g> {
    pub now: &'a Situation<'g>,
    pub here: CellPoint<'g>,
    pub near: &'a Neighbors<'a>,
}

/// The room that two need abreast. A narrower body has more of its own in the same passage.
#[inline]
pub fn room_needed(me: &Member, other: &Member) -> f32 {
    me.least_distance(other) + other.radius - me.radius
}

impl<'g> RefugeSearch<'_, 'g> {
    pub fn has_room_to_pass(&self, body: &Member) -> bool {
        let needed = room_needed(self.near.me, body);
        self.now.view.room_across(self.here, body.heading.perp(), needed) >= needed - 1e-3
    }

    pub fn sees(&self, other: &Neighbor) -> bool {
        let view = &self.now.view;
        other.gap <= self.near.me.radius
            || view.graph.trace(self.here, view.in_units(other.toward * other.gap)).is_some()
    }

    pub fn can_walk_to(&self, point: Vec3) -> bool {
        self.now.view.walk_straight(self.here, point).is_ok()
    }

    pub fn back_to(&self, refuge: Vec3) -> Option<Vec<Vec3>> {
        let view = &self.now.view;
        view.way_to_refuge(self.here, |at| view.position(at) == refuge, |_| true, |_| true)
    }

    pub fn away_from(&self, point: Vec3, metres: f32) -> Option<Vec<Vec3>> {
        self.way(|at| self.now.view.position(at).distance(point) > metres, |_| true)
    }

    /// A way that leads back by some `metres`, for one on a `course`.
    pub fn against(&self, course: Vec2, metres: f32) -> Option<Vec<Vec3>> {
        let start = self.near.me.position();
        self.way(
            |at| (start - self.now.view.position(at).xz()).dot(course) > metres,
            |point| point.distance(start) < 2.0 * metres,
        )
    }

    /// A way to some `metres` further from a body. If it can, it comes no nearer to that at first.
    pub fn away_from_body(&self, body: &Member, metres: f32) -> Option<Vec<Vec3>> {
        let me = self.near.me;
        let far = me.feet.distance(body.feet) + metres;
        let is_far = |at| self.now.view.position(at).distance(body.feet) > far;
        let sets_out = |way: &Vec<Vec3>| {
            way.last().is_some_and(|next| self.can_set_out(next.xz() - me.position()))
        };
        let way = self.way(is_far, |point| self.keeps_off(body, point));
        if way.as_ref().is_some_and(sets_out) {
            return way;
        }
        let straight = self.out_of_wedge(metres).map(|end| vec![end]);
        straight.or(way).or_else(|| self.away_from(body.feet, far))
    }

    /// Whether a short step would get anywhere. A wall may turn it towards a body.
    fn can_set_out(&self, way: Vec2) -> bool {
        let view = &self.now.view;
        let step = way.normalize_or_zero() * view.cell_size / 8.0;
        let end = view.slide(self.here, view.in_units(step));
        let shift = view.in_metres(end.fixed() - self.here.fixed());
        shift.dot(step) > step.length_squared() / 2.0 && allowed_share(self.near, shift) == 1.0
    }

    /// The end of the longest straight way, of up to `metres`, on which it can set out. Between a wall
    /// and a body that may be right along the wall, and not by the middle of any cell.
    fn out_of_wedge(&self, metres: f32) -> Option<Vec3> {
        let (me, view) = (self.near.me, &self.now.view);
        let headings = STEPS.iter().map(|step| step.as_vec2().normalize());
        let ends = headings.filter(|heading| self.can_set_out(*heading)).map(|heading| {
            let aim = me.feet + (heading * metres).extend(0.0).xzy();
            let (Ok(end) | Err(end)) = view.walk_straight(self.here, aim);
            view.position(end)
        });
        ends.max_by(|a, b| a.distance(me.feet).total_cmp(&b.distance(me.feet)))
    }

    /// A way out of the landings and the lanes of all who never give way. It may cross a landing.
    pub fn clear_of_fixed(&self) -> Option<Vec<Vec3>> {
        let fixed =
            || self.near.all().iter().map(|other| other.body).filter(|body| body.is_fixed());
        let lanes: SmallVec<[_; 4]> = fixed().map(|body| self.lane_of(body)).collect();
        self.way(
            |at| !lanes.iter().any(|lane| lane.contains(self.now.view.position(at).xz())),
            |point| fixed().all(|body| body.role == Role::Landing || self.keeps_off(body, point)),
        )
    }

    /// Whether a point is clear of a body, or at least no nearer to it than the walker is.
    fn keeps_off(&self, body: &Member, point: Vec2) -> bool {
        let me = self.near.me;
        let least = body.position().distance(me.position()).min(1.05 * me.least_distance(body));
        point.distance(body.position()) >= least - 1e-3
    }

    /// One who leaves its goal for another must not go by way of that one's goal. It could not get
    /// back past it, and they would push each other off for ever.
    fn can_return_from(&self, point: Vec2, body: &Member) -> bool {
        let me = self.near.me;
        let is_at_goal = me.goal.is_some_and(|goal| goal.distance(me.feet) < 2.0 * me.radius);
        let theirs = body.goal.filter(|goal| is_at_goal && (goal.y - me.feet.y).abs() < me.height);
        theirs.is_none_or(|feet| self.keeps_off(&Member { feet, ..*body }, point))
    }

    /// A way out of a body's lane that does not lead past it, past those of its batch, or through one who stays.
    pub fn out_of_lane(&self, body: &Member) -> Option<Vec<Vec3>> {
        let (me, cell_size) = (self.near.me, self.now.view.cell_size);
        let is_with_it =
            |other: &&Member| other.goes_freely() && other.rank >= body.rank && me.opposes(other);
        let avoided: SmallVec<[_; 8]> = self
            .near
            .all()
            .iter()
            .map(|other| other.body)
            .filter(|other| is_with_it(other) || other.is_planted())
            .chain([body])
            .collect();
        // One who is being driven back, or is wedged abreast of the other, will not get past it, even
        // where the middles of the cells seem to leave room.
        let barred = me.is_driven_back_by(body).then_some(me.heading).or(me.wedge_with(body));
        let keeps_clear = |point: Vec2| {
            barred.is_none_or(|heading| (point - me.position()).dot(heading) <= 1.5 * cell_size)
                && avoided.iter().all(|other| self.keeps_off(other, point))
                && self.can_return_from(point, body)
        };
        // The only way out of a jagged passage may start with a step towards the other.
        let toward = (body.position() - me.position()).normalize_or_zero();
        let is_one_step = |point: Vec2| {
            (point - me.position()).dot(toward) < 1.5 * cell_size
                && point.distance(me.position()) < 3.0 * cell_size
        };
        let is_aside = self.aside_test(body);
        self.way(&is_aside, keeps_clear)
            .or_else(|| self.way(&is_aside, |point| keeps_clear(point) || is_one_step(point)))
    }

    /// Whether there would be a way out of a body's lane if that body stepped back.
    pub fn has_refuge_beside(&self, other: &Neighbor) -> bool {
        let body = other.body;
        let is_not_past = |point: Vec2| (point - body.position()).dot(other.toward) < body.radius;
        let (is_aside, view) = (self.aside_test(body), &self.now.view);
        let lane = self.lane_of(body);
        let is_abreast = |point: Vec2| lane.starts_after(point) && !lane.contains(point);
        self.way(|at| is_aside(at) || is_abreast(view.position(at).xz()), is_not_past).is_some()
    }

    /// Whether there is any place out of a body's lane, whoever is in the way to that.
    pub fn has_refuge(&self, body: &Member) -> bool {
        self.way(self.aside_test(body), |_| true).is_some()
    }

    /// A way through where a body now is, to a place from which it can be let by.
    pub fn beyond(&self, body: &Member) -> Option<Vec<Vec3>> {
        let (is_aside, least) = (self.aside_test(body), self.near.me.least_distance(body));
        self.way(
            |at| is_aside(at) && self.now.view.position(at).xz().distance(body.position()) > least,
            |point| self.can_return_from(point, body),
        )
    }

    fn lane_of(&self, body: &Member) -> Lane {
        Lane::of(body, self.near.crowd, self.near.me.comfortable_distance(body))
    }

    fn aside_test(&self, body: &Member) -> impl Fn(CellPoint<'g>) -> bool {
        let (me, view, needed) = (self.near.me, &self.now.view, room_needed(self.near.me, body));
        let lane = self.lane_of(body);
        move |at| {
            let point = view.position(at).xz();
            // Further along the same passage, it would only be in the way again.
            let is_off_end =
                lane.starts_after(point) || lane.ends_before(point) && me.goal.is_some();
            !lane.contains(point)
                && (!is_off_end || !lane.lines_up_with(point) && view.is_wide(at, needed))
        }
    }

    fn way(
        &self,
        is_aside: impl Fn(CellPoint<'g>) -> bool,
        may_pass: impl Fn(Vec2) -> bool,
    ) -> Option<Vec<Vec3>> {
        let is_free = |feet: Vec3| {
            let (me, mut is_free) = (self.near.me, true);
            self.near.crowd.visit_near(feet, me.height, me.radius, |_, found, _| {
                is_free &= std::ptr::eq(found, me)
            });
            is_free
        };
        self.now.view.way_to_refuge(self.here, is_aside, may_pass, is_free)
    }
}

impl<'g> GraphView<'g> {
    /// The way to the nearest cell that `is_aside` and `is_free`, last point first, by cells that
    /// `may_pass`. In a passage too long to search, it leads as far along as the search got.
    fn way_to_refuge(
        &self,
        from: CellPoint<'g>,
        is_aside: impl Fn(CellPoint<'g>) -> bool,
        may_pass: impl Fn(Vec2) -> bool,
        is_free: impl Fn(Vec3) -> bool,
    ) -> Option<Vec<Vec3>> {
        let mut cells: Vec<(CellRef<'g>, usize)> = vec![(from.cell, 0)];
        let mut seen = FxHashSet::from_iter([from.cell.key()]);
        let (mut next, mut taken) = (0, None);
        let found = loop {
            let Some(&(cell, _)) = cells.get(next) else { break taken? };
            let is_aside = is_aside(CellPoint::center(cell));
            if is_aside && is_free(self.center(cell)) {
                break next;
            }
            // Whoever has it will have to move up.
            taken = taken.or(is_aside.then_some(next));
            if next == taken.map_or(MOST_CELLS, |taken| taken + CHOOSINESS) {
                break taken.unwrap_or(next);
            }
            for beside in
                directions_in(cell.moves()).map(|direction| self.graph.step(cell, direction))
            {
                if seen.insert(beside.key()) && may_pass(self.center(beside).xz()) {
                    cells.push((beside, next));
                }
            }
            next += 1;
        };
        let mut way = vec![CellPoint::center(cells[found].0)];
        let mut at = found;
        while at != 0 {
            let before = cells[at].1;
            if !self.graph.sees(way[way.len() - 1], CellPoint::center(cells[before].0)) {
                way.push(CellPoint::center(cells[at].0));
            }
            at = before;
        }
        if !self.graph.sees(from, way[way.len() - 1]) {
            way.push(CellPoint::center(from.cell));
        }
        Some(way.into_iter().map(|point| self.position(point)).collect())
    }
}

#[cfg(test)]
mod tests {
    use glam::IVec2;

    use super::*;
    use crate::{Floor, Grid, GridSettings};

    #[test]
    fn a_refuge_is_the_alcove_behind_and_never_one_past_the_other() {
        let mut edit = Grid::new(GridSettings::default().with_cell_size(1.0)).unwrap().edit();
        for column in (0..12).map(|x| IVec2::new(x, 0)).chain([IVec2::new(3, 1)]) {
            edit.set_cell(column, Floor::at(0.0)).unwrap();
        }
        let grid = edit.commit().grid;
        let view = grid.default_view().inner;
        let here = view.footing(Vec3::new(6.5, 0.0, 0.5)).unwrap();
        let is_aside = |at: CellPoint| at.cell.column().y != 0;
        let way = view.way_to_refuge(here, is_aside, |at| at.x < 7.0, |_| true);
        assert_eq!(way, Some(vec![Vec3::new(3.5, 0.0, 1.5), Vec3::new(3.5, 0.0, 0.5)]));
        assert_eq!(view.way_to_refuge(here, is_aside, |at| at.x > 6.0, |_| true), None);
    }
}
