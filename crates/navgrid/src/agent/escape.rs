//! The way back to the grid, for a body that is not on it.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::foothold::CLEAR_SHARE;
use crate::{
    graph::{cell_point::CellPoint, cell_ref::CellRef, profile_graph::Graph, view::GraphView},
    lattice::{
        bounds::Bounds,
        coords::{column_at, tile_of},
        direction::{STEPS, directions_in},
    },
    scan::geometry::{BodyProbe, ColliderId, DownRay},
    settings::area::{Area, Cost},
};

/// The most places that one search for a way out looks at.
const MOST_PLACES: usize = 2048;
/// The most colliders that a body can be inside of or pressed by.
const MOST_NEAR: usize = 16;
/// What a stride costs on ground that is impassable for another reason than the walker's own.
const TRESPASS: f32 = 8.0;
/// The most cells from the next point of its way within which a body edges round others.
const LONGEST_LEG: f32 = 3.0;
/// The most steps from one side of a notch to the other.
const ROUND_NOTCH: i32 = 4;
/// The shares of the radius that are tried for the body that has to fit on the way.
const SLIMMINGS: [f32; 3] = [0.75, 0.4, 0.05];

/// The ground around a body that is off the grid, as the level has it.
pub struct Terrain<'v, 'g> {
    view: &'v GraphView<'g>,
    feet: Vec3,
    /// The colliders that the body is inside of, and then those that only press on it. It may pass
    /// through the first kind, and no others.
    near: Vec<ColliderId>,
    covering: usize,
    /// The radius that it has to those that press on it, and to the rest. If it were slim to all, it could
    /// come so near to a wall that it took itself to be inside.
    slim: f32,
    wide: f32,
}

/// A place that the search has come to. It goes on in a straight line until that is blocked.
#[derive(Clone, Copy)]
struct Place {
    feet: Vec3,
    /// In strides from the start.
    offset: IVec2,
    heading: IVec2,
    cost: f32,
    before: usize,
    /// In a tile map: whether it has yet to find any floor.
    is_in_wall: bool,
}

impl<'v, 'g> Terrain<'v, 'g> {
    pub fn around(view: &'v GraphView<'g>, feet: Vec3) -> Self {
        let radii = SLIMMINGS.map(|share| (share * view.profile().radius).max(1e-3));
        let mut terrain =
            Self { view, feet, near: Vec::new(), covering: 0, slim: radii[2], wide: radii[0] };
        terrain.note_those_within(radii[2]);
        terrain.covering = terrain.near.len();
        let fits = |radius: &f32| terrain.obstruction(&[feet], *radius, &terrain.near).is_none();
        terrain.slim = radii.into_iter().find(fits).unwrap_or(radii[2]);
        if terrain.slim < terrain.wide {
            terrain.note_those_within(terrain.wide);
        }
        terrain
    }

    fn note_those_within(&mut self, radius: f32) {
        while self.near.len() < MOST_NEAR
            && let Some(collider) = self.obstruction(&[self.feet], radius, &self.near)
        {
            self.near.push(collider);
        }
    }

    pub fn is_covered(&self) -> bool {
        self.covering > 0
    }

    pub fn is_covered_only_as(&self, other: &Self) -> bool {
        self.near[..self.covering].iter().all(|id| other.near[..other.covering].contains(id))
    }

    /// Whether any of the body is in a collider, if only its rim.
    pub fn is_touched(&self) -> bool {
        self.is_covered()
            || self.obstruction(&[self.feet], self.view.profile().radius, &[]).is_some()
    }

    /// Whether the ground here has left the grid with its whole tile, and nothing is in its place.
    pub fn is_unloaded(&self) -> bool {
        !self.has_tile_at(self.feet) && !self.is_touched()
    }

    pub fn has_tile_at(&self, point: Vec3) -> bool {
        self.view.grid.floors.get(tile_of(column_at(point.xz(), self.view.cell_size))).is_some()
    }

    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let is_clear = |radius, except| self.obstruction(&[from, to], radius, except).is_none();
        is_clear(self.slim, &self.near[..self.covering])
            && (self.slim == self.wide || is_clear(self.wide, &self.near))
    }

    fn obstruction(&self, feet: &[Vec3], radius: f32, except: &[ColliderId]) -> Option<ColliderId> {
        let body = self.view.profile();
        let knee = (body.step + 0.02).min(0.9 * body.height);
        let probe = BodyProbe::cylinder(feet[0], knee, 0.95 * body.height, radius).across(feet);
        self.view.grid.geometry.as_deref()?.obstruction_except(&probe, except)
    }

    /// The highest ground under `point` from `below` it to `above` it, walkable or not.
    fn ground(&self, point: Vec3, below: f32, above: f32) -> Option<(f32, Area)> {
        let (bottom, top) = (point.y - below, point.y + above);
        let mut found = Vec::new();
        if let Some(geometry) = self.view.grid.geometry.as_deref() {
            let mut surfaces = Vec::new();
            geometry.cast_down(&DownRay { position: point.xz(), top, bottom }, &mut surfaces);
            let faces_up = |normal: Vec3| normal.y > 0.0 || self.view.grid.settings.two_sided;
            let ground = surfaces.iter().filter(|hit| hit.walkable && faces_up(hit.normal));
            found.extend(ground.map(|hit| (hit.height, hit.area)));
        } else {
            let column = column_at(point.xz(), self.view.cell_size);
            let floors = self.view.grid.floors.get(tile_of(column))?;
            let floor = |node| (floors.heights.get(node), floors.areas.get(node));
            found.extend(floors.column(column).map(floor));
        }
        found.retain(|(height, _)| (bottom..=top).contains(height));
        found.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Where the feet are after a short move aside, if they can then still go straight to `next`.
    pub fn step_aside(&self, shift: Vec2, next: Vec3) -> Option<Vec3> {
        let (aim, step) = (self.feet + shift.extend(0.0).xzy(), self.view.profile().step);
        let rise = self.ground(aim, step, step)?.0 - aim.y;
        let feet = aim + Vec3::Y * rise.clamp(-shift.length(), shift.length());
        let is_open = |from, to| self.is_clear(from, to) && !self.view.is_gate_between(from, to);
        let has_ground = |share: f32| self.ground(feet.lerp(next, share), step, step).is_some();
        (feet.xz().distance(next.xz()) < LONGEST_LEG * self.view.cell_size
            && [0.25, 0.5, 0.75].into_iter().all(has_ground)
            && is_open(self.feet, feet)
            && is_open(feet, next))
        .then_some(feet)
    }

    fn keeps_clearance(&self, feet: Vec3) -> bool {
        self.obstruction(&[feet], CLEAR_SHARE * self.view.profile().radius, &[]).is_none()
    }

    /// Whether feet that are beside the walkable point `at` have ground that they may stand on.
    fn has_ground_beside(&self, at: CellPoint, feet: Vec3) -> bool {
        let step = self.view.profile().step;
        let is_trespass = self.trespass_test(self.view.position(at), Some(at.cell.area()));
        self.ground(feet, step, step).is_some_and(|(_, area)| !is_trespass(feet, area))
    }

    /// Whether a short move to beside `at` ends on ground, and as clear of the walls as tested space is.
    /// A body that was put where it has not both need only get no worse off.
    pub fn allows_move_beside(&self, at: CellPoint, feet: Vec3) -> bool {
        let is_clear = self.keeps_clearance(feet)
            || !self.keeps_clearance(self.feet) && self.is_clear(self.feet, feet);
        is_clear && (self.has_ground_beside(at, feet) || !self.has_ground_beside(at, self.feet))
    }

    /// The walkable point for feet that are on the grid, or less than a cell beside it where the level has room.
    /// Along a slanting wall, the grid's edge has notches that the wall has not.
    /// It is joined to `from`, which is a short step away, so that no step leads through a slit.
    pub fn footing_beside(&self, from: CellPoint<'g>, point: Vec2) -> Option<CellPoint<'g>> {
        let view = self.view;
        let feet = point.extend(self.feet.y).xzy();
        let at = view.footing(feet).filter(|at| is_just_by(view.graph, from.cell, at.cell))?;
        let floor = view.position(at);
        let (off, feet) = (floor.xz().distance(point), feet.with_y(floor.y));
        let has_room = || {
            view.grid.geometry.is_some()
                && self.keeps_clearance(feet)
                && self.has_ground_beside(at, feet)
        };
        (off < view.cell_size / 256.0 || off < view.cell_size && has_room()).then_some(at)
    }

    /// Where the body would stand if it dropped no further than `metres`.
    pub fn landing(&self, metres: f32) -> Option<Vec3> {
        let (height, _) = self.ground(self.feet, metres, self.view.profile().step + 0.01)?;
        Some(self.feet.with_y(height))
    }

    /// The shortest walk from `start` to the grid, over ground that joins it, last point first.
    pub fn way_out(&self, start: Vec3) -> Option<Vec<Vec3>> {
        let (view, body) = (self.view, self.view.profile());
        let is_tile_map = view.grid.geometry.is_none();
        let stride = if is_tile_map {
            view.cell_size / 2.0
        } else {
            view.cell_size.min(body.radius.max(0.1))
        };
        let rise = body.step + 1.5 * stride * body.gradient().min(2.0) + 0.01;
        let own_area = self.ground(start, rise, rise).map(|ground| ground.1);
        let is_trespass = self.trespass_test(start, own_area);
        let is_in_wall = is_tile_map && own_area.is_none();
        let first = Place {
            feet: start,
            offset: IVec2::ZERO,
            heading: IVec2::ZERO,
            cost: 0.0,
            before: 0,
            is_in_wall,
        };
        let advance = |from: &Place, before: usize, heading: IVec2| {
            let offset = from.offset + heading;
            let flat = start.xz() + offset.as_vec2() * stride;
            let ahead = Vec3::new(flat.x, from.feet.y, flat.y);
            let ground = self.ground(ahead, rise, rise);
            let (height, area) = ground.or(from.is_in_wall.then_some((ahead.y, Area::PLAIN)))?;
            let feet = ahead.with_y(height);
            if !self.is_clear(from.feet, feet) || view.is_gate_between(start, feet) {
                return None;
            }
            let toll = if is_trespass(feet, area) { TRESPASS } else { 1.0 };
            let cost = from.cost + heading.as_vec2().length() * toll;
            Some(Place { feet, offset, heading, cost, before, is_in_wall: ground.is_none() })
        };

        let (mut places, mut open) = (vec![first], BinaryHeap::from([Reverse((0, 0))]));
        let mut seen = FxHashSet::default();
        while let Some(Reverse((_, index))) = open.pop().filter(|_| places.len() < MOST_PLACES) {
            let place: Place = places[index];
            if let Some(exit) = self.exit_at(&place) {
                let back = std::iter::successors(Some(index), |at| Some(places[*at].before));
                let way = back.take_while(|at| *at != 0).map(|at| places[at].feet);
                let can_skip = self.is_clear(places[place.before].feet, exit);
                return Some([exit].into_iter().chain(way.skip(can_skip.into())).collect());
            }
            let straight = (index != 0).then(|| advance(&place, index, place.heading)).flatten();
            let turns = STEPS.into_iter().filter(|turn| {
                straight.is_none() && *turn != place.heading && turn.dot(place.heading) >= 0
            });
            for next in turns.filter_map(|turn| advance(&place, index, turn)).chain(straight) {
                if seen.insert((next.offset, next.heading)) {
                    open.push(Reverse((next.cost.to_bits(), places.len())));
                    places.push(next);
                }
            }
        }
        None
    }

    /// The walkable point in a place's own cell, if it can be stepped onto from there.
    fn exit_at(&self, place: &Place) -> Option<Vec3> {
        let exit = self.view.position(self.view.locate_near(place.feet)?.0);
        self.is_clear(place.feet, exit).then_some(exit)
    }

    /// A test of whether a place is impassable for a reason that does not hold at `start`.
    fn trespass_test(&self, start: Vec3, own_area: Option<Area>) -> impl Fn(Vec3, Area) -> bool {
        let view = self.view;
        let near = Bounds::around(start, Vec3::splat(256.0 * view.cell_size));
        let others: Vec<_> = view
            .grid
            .zones
            .meeting(near)
            .map(|(_, zone)| zone)
            .filter(|zone| view.graph.access.heeds(zone))
            .filter(|zone| zone.cost == Cost::Impassable && zone.bounds().intersects(near))
            .map(|zone| zone.coverage(view.profile(), view.cell_size))
            .filter(|covers| !covers(start))
            .collect();
        move |feet, area| {
            let is_impassable = view.graph.access.multipliers.contains(&(area, f32::INFINITY));
            is_impassable && Some(area) != own_area || others.iter().any(|covers| covers(feet))
        }
    }
}

/// Whether a few steps lead from one cell to the other, as round a notch.
fn is_just_by<'g>(graph: &'g Graph, from: CellRef<'g>, to: CellRef<'g>) -> bool {
    fn leads<'g>(graph: &'g Graph, from: CellRef<'g>, to: CellRef<'g>, steps: i32) -> bool {
        let is_in_reach = (to.column() - from.column()).abs().max_element() <= steps;
        from.key() == to.key()
            || is_in_reach
                && steps > 0
                && directions_in(from.moves())
                    .any(|way| leads(graph, graph.step(from, way), to, steps - 1))
    }
    leads(graph, from, to, ROUND_NOTCH)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::*;

    #[test]
    fn there_is_footing_beside_the_grid_only_where_the_level_has_room() {
        // The last cell before the wall has its middle at 1.375.
        let grid = Boxes(vec![GROUND, slab(1.85..3.0, 0.0..2.0)]).scan();
        let view = view(&grid);
        let terrain = Terrain::around(&view, Vec3::X * 1.3);
        let from = view.footing(terrain.feet).unwrap();
        let floor_for = |x| terrain.footing_beside(from, Vec2::X * x).map(|at| view.position(at).x);
        assert_near(floor_for(1.2).unwrap(), 1.2);
        assert_near(floor_for(1.48).unwrap(), 1.375);
        assert_eq!(floor_for(1.54), None);
    }

    #[test]
    fn there_is_no_footing_on_ground_that_is_near_but_not_joined() {
        let grid = map(&[".#.", "#..", "..."]);
        let view = view(&grid);
        let has_footing = |from: Vec3, to: Vec3| {
            let footing =
                Terrain::around(&view, from).footing_beside(view.footing(from).unwrap(), to.xz());
            footing.is_some()
        };
        assert!(has_footing(at(2, 0), at(1, 1)) && !has_footing(at(0, 0), at(1, 1)));
    }

    #[test]
    fn a_move_beside_the_grid_does_not_leave_the_ground() {
        let grid = Boxes(vec![slab(-3.0..1.0, -1.0..0.0)]).scan();
        let view = view(&grid);
        let at = view.footing(Vec3::X * 0.5).unwrap();
        let allows = |from: f32, to: f32| {
            Terrain::around(&view, Vec3::X * from).allows_move_beside(at, Vec3::X * to)
        };
        assert!(allows(0.9, 0.95) && !allows(0.95, 1.05) && allows(1.1, 1.05));
    }

    #[test]
    fn a_tile_map_has_no_footing_beside_it() {
        let grid = map(&["..#", "..#"]);
        let view = view(&grid);
        let terrain = Terrain::around(&view, at(1, 0));
        let from = view.footing(terrain.feet).unwrap();
        let has_footing = |x| terrain.footing_beside(from, Vec2::new(x, 1.0)).is_some();
        assert_eq!([1.4, 1.7].map(has_footing), [true, false]);
    }

    #[test]
    fn a_step_aside_must_leave_ground_all_the_way_to_the_next_point() {
        let has_step = |far_side: f32| {
            let grid =
                Boxes(vec![slab(-4.0..0.1, -1.0..0.0), slab(far_side..4.0, -1.0..0.0)]).scan();
            let view = view(&grid);
            Terrain::around(&view, Vec3::ZERO).step_aside(Vec2::Y * 0.05, Vec3::X * 0.6).is_some()
        };
        assert_eq!([0.1, 0.5].map(has_step), [true, false]);
    }
}
