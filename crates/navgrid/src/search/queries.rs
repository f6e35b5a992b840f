//! Questions about the grid that need no path.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::reach::Reach;
use crate::{
    Bounds, Cost, Grid, GridView, InputError, LinkId, Path, PathQuery, Zone, ZoneId,
    grid::{
        lattice::{CellRect, center_of, column_at},
        links::Hop,
        spot::Spot,
    },
};

impl<'g> GridView<'g> {
    /// The walkable point that `point` snaps to, as the ends of a query do.
    pub fn nearest_point(&self, point: Vec3) -> Option<Vec3> {
        self.snap(point).map(|spot| self.position(spot))
    }

    /// The height of the highest walkable floor at (x, z).
    pub fn ground_height(&self, position: Vec2) -> Option<f32> {
        self.ground_height_below(Vec3::new(position.x, f32::MAX, position.y))
    }

    /// The height of the highest walkable floor under a point, or up to a step above it.
    pub fn ground_height_below(&self, point: Vec3) -> Option<f32> {
        let (column, offset) = self.split(point.xz());
        let place = self
            .graph
            .column(column)
            .filter(|place| place.height() <= point.y + self.profile().step)
            .last()?;
        point.is_finite().then(|| self.height_at(Spot::nearest(place, offset)))
    }

    /// Whether every cell that the box covers has a walkable floor within the box's heights.
    pub fn is_area_clear(&self, area: Bounds) -> bool {
        // Shrunk, so that a box on cell borders does not count the cells beside it.
        let inset = (area.size() / 2.0).min(Vec3::splat(self.cell_size * 1e-3));
        let columns =
            CellRect::touching(Bounds::new(area.min + inset, area.max - inset), self.cell_size);
        let heights = area.min.y - 1e-3..=area.max.y + 1e-3;
        area.is_valid()
            && columns.cells().all(|column| {
                self.graph.column(column).any(|place| heights.contains(&place.height()))
            })
    }

    /// Whether the body can walk the straight line between the floors under two points.
    pub fn line_of_sight(&self, from: Vec3, to: Vec3) -> bool {
        let under = |point: Vec3| {
            let place = self.graph.find(self.cell_at(point)?.0)?;
            Some(Spot::nearest(place, self.split(point.xz()).1))
        };
        under(from).zip(under(to)).is_some_and(|(from, to)| self.graph.sees(from, to))
    }

    /// Whether there is a path between two points. This reads labels and does not search.
    pub fn is_reachable(&self, from: Vec3, to: Vec3) -> bool {
        self.check(&PathQuery::new(from, to)).is_ok()
    }

    /// A cell's centre within `radius` metres of `from` that can be reached from there. Every such
    /// cell is as likely as any other, and the same seed gives the same point.
    pub fn random_point(&self, from: Vec3, radius: f32, seed: u64) -> Option<Vec3> {
        const GUESSES: usize = 64;
        let start = self.snap(from).filter(|_| radius >= 0.0)?;
        let (middle, reach) =
            (from.with_y(self.height_at(start)), Reach::from(self.graph, start.place));
        let columns =
            CellRect::touching(Bounds::around(middle, Vec3::splat(radius)), self.cell_size);
        let mut random = fastrand::Rng::with_seed(seed);
        let suits = |place: &_| {
            self.center(*place).distance(middle) <= radius && reach.contains(self.graph, *place)
        };
        // Guessing is even only if every guess has the same number of layers to pick from.
        let layers = self
            .graph
            .slots
            .within(columns.tiles())
            .iter()
            .map(|(_, slot)| slot.tile.floors.layers)
            .max()?;
        let mut guesses = std::iter::repeat_with(|| {
            let column =
                [0, 1].map(|axis| random.i32(columns.min[axis]..=columns.max[axis])).into();
            self.graph.find(crate::grid::place::Key { column, layer: random.u32(..layers) })
        })
        .take(GUESSES);
        let place = guesses.find_map(|place| place.filter(suits)).or_else(|| {
            let all: Vec<_> = self.graph.places_in(columns).filter(suits).collect();
            random.choice(all)
        })?;
        Some(self.center(place))
    }

    /// Whether a footprint placed here would cut any of `starts` off from `goal`, or cover either.
    /// Starts that have no path as it is do not count. The zone's cost is ignored, and the grid is
    /// left as it is.
    pub fn would_block(
        &self,
        footprint: Zone,
        starts: &[Vec3],
        goal: Vec3,
    ) -> Result<bool, InputError> {
        let mut edit = Grid(std::sync::Arc::new(self.grid.clone())).edit();
        let unused =
            (0..).map(ZoneId).find(|id| !self.grid.zones.contains_key(id)).unwrap_or(ZoneId(0));
        edit.set_zone(unused, Zone { cost: Cost::Impassable, ..footprint })?;
        let after = edit.commit().grid;
        let after = after.0.view(self.index).graph;
        let Some(goal) = self.snap(goal) else { return Ok(false) };
        let still_joined = |start: &Spot| {
            Some(after.reaches(after.find(start.place.key())?, after.find(goal.place.key())?))
        };
        Ok((starts.iter().filter_map(|start| self.snap(*start)))
            .filter(|start| self.graph.reaches(start.place, goal.place))
            .any(|start| still_joined(&start) != Some(true)))
    }

    /// Whether a path, perhaps from an older grid, can still be walked from end to end.
    pub fn is_path_open(&self, path: &Path) -> bool {
        let mut last = None;
        path.corners().all(|(index, link)| {
            let Some(spot) = self.locate(path.points[index]) else { return false };
            last.replace((index, spot)).is_none_or(|(first, from)| {
                self.leg_cost(from, spot, link).is_some()
                    && (link.is_some()
                        || self.lies_on_ground(from, spot, &path.points[first..=index]))
            })
        })
    }

    /// Whether the ground along an open line is within a step of the `points` that lie on it.
    fn lies_on_ground(&self, from: Spot<'g>, to: Spot<'g>, points: &[Vec3]) -> bool {
        let (start, end) = (points[0].xz(), points[points.len() - 1].xz());
        let share_of =
            |point: Vec3| (point.xz() - start).dot(end - start) / start.distance_squared(end);
        let (mut ahead, mut is_near) = (points, true);
        if !self.graph.is_flat() || points.iter().any(|point| point.y != 0.0) {
            self.graph.trace(from, to.fixed() - from.fixed(), |quad| {
                let (share, ground) = quad.entry(self.graph);
                while ahead.len() > 2 && share_of(ahead[1]) < share {
                    ahead = &ahead[1..];
                }
                let (before, after) = (share_of(ahead[0]), share_of(ahead[1]));
                // NaN where rounding has put two points on one place.
                let part = (share - before) / (after - before);
                let height = ahead[0].y + (ahead[1].y - ahead[0].y) * part.clamp(0.0, 1.0);
                is_near &= share <= 0.0
                    || height.is_nan()
                    || (ground - height).abs()
                        <= self.profile().step + self.profile().height_tolerance() + 0.01;
            });
        }
        is_near
    }

    /// The cost in metres of one leg of a path, if it is open.
    pub(crate) fn leg_cost(
        &self,
        from: Spot<'g>,
        to: Spot<'g>,
        link: Option<LinkId>,
    ) -> Option<f32> {
        let cells = match link {
            None => self.graph.line_cost(from, to)?,
            Some(id) => {
                let mut hops = self.graph.links.leaving(from.place.key());
                hops.find(|(_, hop)| hop.id == id && hop.to == to.place.key())?.1.cost as f32
            }
        };
        Some(cells * self.cell_size)
    }

    /// A test of whether a route from `from` to `to` through a box could cost less than `cost`.
    pub(crate) fn shortcut_test(
        &self,
        from: Vec3,
        to: Vec3,
        cost: f32,
    ) -> impl Fn(&Bounds) -> bool + use<> {
        let column = column_at(to.xz(), self.cell_size);
        let metric = &self.graph.metric;
        let per_metre = self.graph.least_cost()
            * metric.straight.min(metric.diagonal / std::f64::consts::SQRT_2) as f32;
        let saving = |hop: &Hop| {
            ((hop.to.column - hop.from.column).as_vec2().length() * per_metre - hop.cost as f32)
                .max(0.0)
        };
        let saved_by_links = self.graph.links.hops.iter().map(saving).sum::<f32>() * self.cell_size;
        let (from, to) = (from.xz(), center_of(column, self.cell_size));
        move |bounds| {
            let gap = |point: Vec2| point.max(bounds.min.xz()).min(bounds.max.xz()).distance(point);
            (gap(from) + gap(to)).max(from.distance(to)) * per_metre - saved_by_links < cost
        }
    }
}
