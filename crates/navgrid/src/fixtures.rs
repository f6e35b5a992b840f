//! Small tile maps and levels of boxes, for the unit tests.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    ops::Range,
    sync::Arc,
};

use glam::{IVec2, Vec3, Vec3Swizzles};

use crate::{
    Area, BodyProbe, Bounds, Cell, ColliderId, DownRay, Floor, Geometry, Grid, GridEdit,
    GridSettings, InputError, Link, LinkId, Path, PathQuery, Profile, SearchMode, Surface,
    graph::{cell_point::CellPoint, cell_ref::CellRef, profile_graph::Graph, view::GraphView},
    lattice::rect::CellRect,
    path::waypoint::{Waypoint, lay_out},
    scan::{filter::SpanFilter, footing::Footing, spans::SpanField, window::with_columns},
    search::{frontier::Corner, goal_set::GoalSet},
};

/// A tile map with cells of 1 m, whose rows run along x.
///
/// `.` is plain, `~` swamp (3), `=` road (0.8), `w` water and `#` no floor. A digit is plain ground
/// at so many quarters of a metre, so neighbours that differ by 1 join and by 2 do not.
pub fn map(rows: &[&str]) -> Grid {
    let symbol = |x: i32, z: i32| char::from(rows[z as usize].as_bytes()[x as usize]);
    field(rows[0].len() as i32, rows.len() as i32, symbol)
}

/// A [`map`] that is too large to draw.
pub fn field(width: i32, depth: i32, symbol: impl Fn(i32, i32) -> char) -> Grid {
    let floor = |symbol: char| match symbol {
        '#' => None,
        '.' => Some(Floor::at(0.0)),
        '~' => Some(Floor::at(0.0).with_area(Area::named("swamp"))),
        '=' => Some(Floor::at(0.0).with_area(Area::named("road"))),
        'w' => Some(Floor::at(0.0).with_area(Area::named("water"))),
        digit => Some(Floor::at(digit.to_digit(10).unwrap() as f32 / 4.0)),
    };
    edited(&Grid::new(GridSettings::default().with_cell_size(1.0)).unwrap(), |edit| {
        (rect((0, 0), (width - 1, depth - 1)).cells())
            .try_for_each(|column| edit.set_cell(column, floor(symbol(column.x, column.y))))
    })
}

pub fn edited(grid: &Grid, change: impl FnOnce(&mut GridEdit) -> Result<(), InputError>) -> Grid {
    let mut edit = grid.edit();
    change(&mut edit).unwrap();
    edit.commit().grid
}

pub fn with_profile(grid: &Grid, profile: Profile) -> Grid {
    edited(grid, |edit| edit.set_settings(grid.settings().clone().with_profiles([profile])))
}

/// Each link's id is its index.
pub fn with_links(grid: &Grid, links: impl IntoIterator<Item = Link>) -> Grid {
    edited(grid, |edit| (0..).zip(links).try_for_each(|(id, link)| edit.set_link(LinkId(id), link)))
}

pub fn with_floors(grid: &Grid, x: i32, z: i32, heights: &[f32]) -> Grid {
    let floors: Vec<Floor> = heights.iter().copied().map(Floor::at).collect();
    edited(grid, |edit| edit.set_column(IVec2::new(x, z), &floors))
}

pub fn rect(min: (i32, i32), max: (i32, i32)) -> CellRect {
    CellRect { min: min.into(), max: max.into() }
}

/// The centre of a [`map`]'s column, at height zero.
pub fn at(x: i32, z: i32) -> Vec3 {
    Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5)
}

pub fn view(grid: &Grid) -> GraphView<'_> {
    GraphView::new(&grid.0, 0)
}

pub fn graph(grid: &Grid) -> &Graph {
    view(grid).graph
}

/// The lowest open floor of a column.
pub fn cell(grid: &Grid, x: i32, z: i32) -> CellRef<'_> {
    graph(grid).column(IVec2::new(x, z)).next().unwrap()
}

pub fn center(grid: &Grid, x: i32, z: i32) -> CellPoint<'_> {
    CellPoint::center(cell(grid, x, z))
}

pub fn goals(grid: &Grid, columns: &[(i32, i32)]) -> GoalSet {
    let mut goals = GoalSet::default();
    columns.iter().for_each(|&(x, z)| goals.insert(cell(grid, x, z)));
    goals
}

/// A costed route through the centres of these columns.
pub fn route(grid: &Grid, columns: &[(i32, i32)]) -> Vec<Waypoint> {
    let corners: Vec<Corner> =
        columns.iter().rev().map(|&(x, z)| Corner::walked(cell(grid, x, z).key())).collect();
    let mut route = Vec::new();
    lay_out(graph(grid), center(grid, columns[0].0, columns[0].1), &corners, None, &mut route);
    route
}

pub fn columns_of(route: &[Waypoint]) -> Vec<(i32, i32)> {
    route.iter().map(|waypoint| waypoint.key.column.into()).collect()
}

pub fn unsmoothed(grid: &Grid, from: Vec3, to: Vec3, mode: SearchMode) -> Path {
    grid.find_path(&PathQuery::new(from, to).with_mode(mode).with_smooth(false)).unwrap()
}

/// The least cost to each cell, one step at a time and with no estimate.
pub fn dijkstra(grid: &Grid, start: Vec3) -> HashMap<Cell, f32> {
    let view = grid.default_view();
    let (mut costs, mut cells) = (HashMap::new(), vec![view.cell_at(start).unwrap()]);
    let mut open = BinaryHeap::from([Reverse((0, 0))]);
    while let Some(Reverse((bits, index))) = open.pop() {
        let (cell, cost) = (cells[index], f32::from_bits(bits));
        if costs.contains_key(&cell) {
            continue;
        }
        costs.insert(cell, cost);
        for (next, step) in view.neighbors(cell) {
            open.push(Reverse(((cost + step).to_bits(), cells.len())));
            cells.push(next);
        }
    }
    costs
}

#[track_caller]
pub fn assert_near(value: impl Into<f64>, expected: f64) {
    let value = value.into();
    assert!((value - expected).abs() < 2e-3, "{value} is not {expected}");
}

/// A level of solid boxes. Each one's id is its index.
#[derive(Clone)]
pub struct Boxes(pub Vec<Bounds>);

/// Ground at height zero that reaches well past the columns of [`Boxes::spans`].
pub const GROUND: Bounds = slab(-4.0..8.0, -1.0..0.0);

/// A box that is long along z, so that a level of them is a cross-section.
pub const fn slab(x: Range<f32>, y: Range<f32>) -> Bounds {
    Bounds::new(Vec3::new(x.start, y.start, -4.0), Vec3::new(x.end, y.end, 4.0))
}

impl Boxes {
    pub fn scan(self) -> Grid {
        Grid::scan(GridSettings::default(), Arc::new(self)).unwrap()
    }

    /// The first profile's spans around columns 0 to 15 of row 0.
    pub fn spans(&self, settings: &GridSettings) -> SpanField {
        let window = rect((0, 0), (15, 0));
        with_columns(self, settings, window, |geometry, columns| {
            SpanFilter::new(geometry, columns, settings, &settings.profiles[0]).ground(window)
        })
    }
}

/// The lowest span of a column of row 0.
pub fn span(ground: &SpanField, x: i32) -> Option<usize> {
    ground.column(IVec2::new(x, 0)).next()
}

/// The ground from that span towards +x and +z.
pub fn footings(ground: &SpanField, x: i32) -> [Footing; 2] {
    let index = span(ground, x).unwrap();
    [0, 1].map(|axis| match ground.next(index, axis) {
        None => Footing::Broken,
        Some(_) if ground.joins.firm[axis].has(index) => Footing::Firm,
        Some(_) if ground.joins.passable[axis].has(index) => Footing::Seam,
        Some(_) => Footing::Crack,
    })
}

/// Which of columns 0 to 15 of row 0 may be stood on, drawn as in a [`map`].
pub fn walkable(ground: &SpanField) -> String {
    let is_open = |x| span(ground, x).is_some_and(|span| ground.passes[span] != 0);
    (0..16).map(|x| if is_open(x) { '.' } else { '#' }).collect()
}

impl Geometry for Boxes {
    fn cast_down(&self, ray: &DownRay, surfaces: &mut Vec<Surface>) {
        for (id, solid) in (0..).zip(&self.0).filter(|(_, solid)| solid.intersects(ray.bounds())) {
            let top = Surface::new(solid.max.y, Vec3::Y).with_underside(solid.min.y);
            surfaces.push(top.with_collider(ColliderId(id)));
        }
    }

    /// A sweep is sampled, so a line of sight misses what is thinner than a 64th of its length.
    fn obstruction(&self, probe: &BodyProbe) -> Option<ColliderId> {
        let touches = |solid: &Bounds, feet: Vec3| {
            let aside = solid.nearest(feet).xz().distance(feet.xz());
            let apart = (solid.min.y - feet.y - probe.top).max(feet.y + probe.bottom - solid.max.y);
            aside.hypot(apart.max(0.0)) < probe.radius && (apart <= 0.0 || !probe.flat_ended)
        };
        let feet = probe.feet();
        let swept = |solid: &Bounds| {
            let mut pairs = feet.iter().flat_map(|from| feet.iter().map(move |to| (from, to)));
            pairs
                .any(|(from, to)| (0..=64).any(|n| touches(solid, from.lerp(*to, n as f32 / 64.0))))
        };
        let index =
            self.0.iter().position(|solid| solid.intersects(probe.bounds()) && swept(solid));
        index.map(|index| ColliderId(index as u64))
    }

    fn extents(&self) -> Vec<Bounds> {
        self.0.clone()
    }
}
