//! Leads a walker that is off its line back to its corridor.

use glam::{Vec3, Vec3Swizzles};

use super::{Corner, Corridor, leg};
use crate::{
    agent::keep_out::KeepOuts,
    graph::{cell_point::CellPoint, view::GraphView},
};

impl Corridor {
    /// Rejoins if the next corner is out of sight, and says whether it was in sight.
    pub fn keep_in_sight<'g>(
        &mut self,
        view: &GraphView<'g>,
        here: CellPoint<'g>,
        keep_outs: &KeepOuts,
    ) -> bool {
        let is_in_sight = view.walk_straight(here, self.corner()).is_ok();
        if !is_in_sight {
            self.rejoin(view, here, keep_outs);
        }
        is_in_sight
    }

    /// For a walker that is off its line: skips a corner that it need not touch, or leads it back.
    /// False if the corridor is out of its sight.
    pub fn rejoin<'g>(
        &mut self,
        view: &GraphView<'g>,
        here: CellPoint<'g>,
        keep_outs: &KeepOuts,
    ) -> bool {
        let direct = leg(view, here, self.corner(), None);
        if let Some(after) = self.corner_after().filter(|after| after.link.is_none())
            && !keep_outs.lie_across(view, view.position(here), after.point)
            && let Some(beyond) = view.locate(after.point)
            && let Some(cut) = view.leg_cost(here, beyond, None)
        {
            let round = direct
                .and_then(|(corner, cost)| Ok(cost + leg(view, corner, after.point, None)?.1));
            if round.ok().is_none_or(|round| cut <= round * 1.001) {
                self.pass_corner();
                return true;
            }
        }
        if let Ok((corner, cost)) = direct {
            self.cut_corner(view, here, (corner, cost), keep_outs);
            return true;
        }
        // In a narrow passage, every way out of a cell starts at the cell's own point.
        let own = CellPoint::center(here.cell);
        let by_own_point = || {
            (here.cell.passage().is_some() && view.walk_straight(own, self.corner()).is_ok())
                .then(|| view.position(own))
        };
        let Some(point) = self.furthest_in_sight(view, here).or_else(by_own_point) else {
            return false;
        };
        let left = self.remaining(point);
        self.corners.push_front(Corner { point, link: None, left });
        self.copy_front();
        true
    }

    /// Moves a near corner on along the next leg, as far as it stays in sight. A walker that has been
    /// pushed aside would otherwise go back for a corner that it no longer has to round.
    fn cut_corner<'g>(
        &mut self,
        view: &GraphView<'g>,
        here: CellPoint<'g>,
        (corner, cost): (CellPoint<'g>, f32),
        keep_outs: &KeepOuts,
    ) {
        /// Cells along the next leg, furthest first.
        const AHEAD: [f32; 3] = [6.0, 3.0, 1.5];
        /// The cosine of a turn that is not worth cutting.
        const NEARLY_STRAIGHT: f32 = 0.9;
        let (Some(heading), Some(after)) = (self.heading_after, self.corner_after) else { return };
        let (feet, length) = (view.position(here), self.corner().xz().distance(after.point.xz()));
        if (self.corner() - feet).xz().normalize_or_zero().dot(heading) > NEARLY_STRAIGHT {
            return;
        }
        let is_better = |metres: f32| {
            let point = view.slide(corner, view.in_units(heading * metres));
            let (cut, round) =
                (view.leg_cost(here, point, None)?, cost + view.leg_cost(corner, point, None)?);
            let is_open = cut <= round && !keep_outs.lie_across(view, feet, view.position(point));
            (is_open && view.walk_straight(point, after.point).is_ok())
                .then(|| view.position(point))
        };
        let along = AHEAD.into_iter().map(|cells| cells * view.cell_size);
        if let Some(point) = along.filter(|metres| *metres < length).find_map(is_better) {
            (self.from, self.corners[0].point) = (feet, point);
            self.corners[0].left = after.left + point.distance(after.point);
            self.copy_front();
        }
    }

    /// The furthest point of the present leg that a walker can go straight to, and on from.
    fn furthest_in_sight<'g>(&self, view: &GraphView<'g>, here: CellPoint<'g>) -> Option<Vec3> {
        /// Cells along the leg from the walker, furthest first.
        const AHEAD: [f32; 14] =
            [24.0, 16.0, 12.0, 9.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0, 0.0, -2.0, -6.0];
        let (start, _) = view.locate_near(self.from)?;
        let (heading, length) = (self.corner() - self.from).xz().normalize_and_length();
        let abreast = (view.position(here) - self.from).xz().dot(heading).clamp(0.0, length);
        let along = AHEAD.map(|cells| abreast + cells * view.cell_size);
        // To walk far back would take longer than to ask for a new path, and go against any crowd.
        let is_start_near = along[AHEAD.len() - 1] < 0.0;
        let on_leg = along.into_iter().filter(|metres| (0.0..length).contains(metres));
        let on_leg = on_leg.chain(is_start_near.then_some(0.0));
        on_leg
            .map(|metres| start.fixed() + view.in_units(heading * metres) - here.fixed())
            .find_map(|delta| {
                view.graph.trace(here, delta)?;
                let point = view.slide(here, delta);
                view.walk_straight(point, self.corner()).is_ok().then(|| view.position(point))
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        PathQuery,
        agent::corridor::{
            Ending,
            tests::{WALLED, round_the_wall},
        },
        fixtures::*,
    };

    #[test]
    fn a_walker_that_was_pushed_on_skips_the_corner_behind_it() {
        let grid = map(&WALLED);
        let mut corridor = round_the_wall(&grid);
        assert!(corridor.rejoin(&view(&grid), center(&grid, 3, 3), &KeepOuts::default()));
        assert_eq!(corridor.points().collect::<Vec<_>>(), [at(4, 3), at(7, 0)]);
    }

    #[test]
    fn a_walker_that_has_lost_sight_of_its_leg_is_not_sent_back_to_its_start() {
        // A blind alley parts from the way at its start.
        let grid = field(40, 40, |x, z| if z == 0 || (x - z).abs() < 2 { '.' } else { '#' });
        let path = grid.find_path(&PathQuery::new(at(0, 0), at(39, 0))).unwrap();
        let rejoins = |x: i32| {
            let mut corridor = Corridor::new(&path, Ending::Point, at(39, 0));
            corridor.rejoin(&view(&grid), center(&grid, x, x), &KeepOuts::default())
        };
        assert_eq!([4, 30].map(rejoins), [true, false]);
    }
}
