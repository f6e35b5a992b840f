//! Says why a floor was refused, by scanning its column again.

use glam::{IVec2, Vec3, Vec3Swizzles};

use crate::{
    graph::{lock::Lock, view::GraphView},
    lattice::{
        bounds::Bounds,
        coords::{center_of, column_at, tile_of},
        rect::CellRect,
    },
    query::cells::Cell,
    scan::{
        filter::SpanFilter,
        geometry::{ColliderId, Surface},
        refusal::Refusal,
        spans::SpanField,
        tile_map::tile_map_spans,
        window::with_columns,
    },
    settings::area::Area,
};

/// One surface of a column, and what became of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FloorReport {
    /// The centre of the column, at the surface's height.
    pub position: Vec3,
    /// Its slope in degrees.
    pub slope: f32,
    /// Its outward unit normal.
    pub normal: Vec3,
    /// Metres of free space above it. Infinite under open sky.
    pub headroom: f32,
    /// Its kind of ground.
    pub area: Area,
    /// The collider that it belongs to. A tile map has none.
    pub collider: Option<ColliderId>,
    /// The cell, if it is walkable.
    pub cell: Option<Cell>,
    /// Otherwise, the rule that refused it.
    pub refusal: Option<Refusal>,
    /// The collider that broke the rule, where one did.
    pub culprit: Option<ColliderId>,
    /// The gate or the zone, where one is [locked](Refusal::Locked).
    pub lock: Option<Lock>,
}

/// In degrees.
pub(super) fn slope_of(surface: &Surface) -> f32 {
    libm::acosf(surface.normal.y.abs().min(1.0)).to_degrees()
}

impl GraphView<'_> {
    pub fn explain(&self, point: Vec3) -> Option<FloorReport> {
        let gap = |report: &FloorReport| (report.position.y - point.y).abs();
        self.explain_column(point).into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    pub fn explain_column(&self, point: Vec3) -> Vec<FloorReport> {
        let column = point.is_finite().then(|| column_at(point.xz(), self.cell_size));
        column.map(|column| self.explain_window(CellRect::single(column))).unwrap_or_default()
    }

    pub fn explain_area(&self, bounds: Bounds) -> Vec<FloorReport> {
        if !bounds.is_valid() {
            return Vec::new();
        }
        let columns = CellRect::centered_in(bounds, self.cell_size);
        let tiles = self.grid.floors.within(columns.tiles()).into_iter();
        let windows = tiles
            .map(|(tile, _)| columns.intersection(CellRect::of_tile(tile)))
            .filter(|window| !window.is_empty());
        (windows.flat_map(|window| self.explain_window(window)))
            .filter(|report| (bounds.min.y..=bounds.max.y).contains(&report.position.y))
            .collect()
    }

    /// The window lies within one tile.
    fn explain_window(&self, window: CellRect) -> Vec<FloorReport> {
        let Some(geometry) = &self.grid.geometry else { return self.explain_tile_map(window) };
        let settings = &*self.grid.settings;
        with_columns(&**geometry, settings, window, |geometry, columns| {
            let filter = SpanFilter::new(geometry, columns, settings, self.profile());
            let ground = filter.ground(window);
            let levels = window
                .cells()
                .flat_map(|column| columns.at(column).map(move |level| (column, level)));
            let reports = levels.map(|(column, level)| {
                let report = FloorReport {
                    slope: slope_of(&level.surface),
                    normal: level.surface.normal,
                    headroom: (level.ceiling - level.surface.height).max(0.0),
                    collider: Some(level.surface.collider),
                    ..self.report(&ground, column, level.surface.height, level.surface.area)
                };
                match filter.refusal_at(&level) {
                    Some((refusal, culprit)) => FloorReport {
                        cell: None,
                        lock: None,
                        refusal: Some(refusal),
                        culprit: Some(culprit),
                        ..report
                    },
                    None => report,
                }
            });
            reports.collect()
        })
    }

    fn explain_tile_map(&self, window: CellRect) -> Vec<FloorReport> {
        let Some(floors) = self.grid.floors.get(tile_of(window.min)) else { return Vec::new() };
        let (ground, mut reports) = (
            tile_map_spans(&self.grid.settings, &self.grid.floors, self.profile(), window),
            Vec::new(),
        );
        for column in window.cells() {
            let (nodes, mut ceiling) = (floors.column(column).collect::<Vec<u32>>(), f32::INFINITY);
            for node in nodes.into_iter().rev() {
                let height = floors.heights.get(node);
                let headroom = std::mem::replace(&mut ceiling, height) - height;
                reports.push(FloorReport {
                    headroom,
                    ..self.report(&ground, column, height, floors.areas.get(node))
                });
            }
        }
        reports
    }

    fn report(&self, ground: &SpanField, column: IVec2, height: f32, area: Area) -> FloorReport {
        let cell = self
            .graph
            .column(column)
            .find(|floor| floor.height() == height)
            .map(|floor| Cell(floor.key()));
        let span = ground.nearest(column, height, 0.0).map(|index| ground.verdict(index));
        let stored = (self.grid.floors.get(tile_of(column))).is_some_and(|floors| {
            floors.column(column).any(|node| floors.heights.get(node) == height)
        });
        let refusal = match span {
            None => Refusal::LowCeiling,
            Some(verdict) => verdict.map(|verdict| verdict.0).unwrap_or(if stored {
                Refusal::Impassable
            } else {
                Refusal::NotScanned
            }),
        };
        let center = center_of(column, self.cell_size);
        let position = Vec3::new(center.x, height, center.y);
        let lock = (cell.is_none() && refusal == Refusal::Impassable)
            .then(|| self.lock_at(position))
            .flatten();
        FloorReport {
            position,
            lock,
            slope: 0.0,
            normal: Vec3::Y,
            headroom: f32::INFINITY,
            area,
            collider: None,
            cell,
            refusal: cell.is_none().then_some(if lock.is_some() {
                Refusal::Locked
            } else {
                refusal
            }),
            culprit: span.flatten().and_then(|verdict| verdict.1),
        }
    }
}
