//! Says why a floor was refused, by scanning its column again.

use std::fmt;

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::{ground::Ground, judge::Judge, paint::painted_ground, with_columns};
use crate::{
    Area, Bounds, Cell, ColliderId, GridView, Surface,
    grid::lattice::{CellRect, center_of, column_at, tile_of},
};

/// Why a profile may not stand on a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Refusal {
    /// It slopes more than the profile allows.
    TooSteep,
    /// There is less headroom than the profile's height.
    LowCeiling,
    /// It lies inside a solid collider.
    InsideSolid,
    /// The body would touch something.
    NearWall,
    /// It is within the radius of a drop or of ground that is too steep.
    NearEdge,
    /// It is the top of an obstacle.
    OnObstacle,
    /// It is the back of a triangle.
    BackFace,
    /// Its area, or a zone over it, is impassable.
    Impassable,
    /// It would do, but lies outside the scanned area.
    NotScanned,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::TooSteep => "too steep",
            Self::LowCeiling => "low ceiling",
            Self::InsideSolid => "inside a solid",
            Self::NearWall => "too near a wall",
            Self::NearEdge => "too near an edge",
            Self::OnObstacle => "on an obstacle",
            Self::BackFace => "the back of a triangle",
            Self::Impassable => "an impassable area or zone",
            Self::NotScanned => "outside the scanned area",
        })
    }
}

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
}

/// In degrees.
pub(super) fn slope_of(surface: &Surface) -> f32 {
    surface.normal.y.abs().min(1.0).acos().to_degrees()
}

impl GridView<'_> {
    /// Reports on the surface in the point's column that is nearest to its height.
    pub fn explain(&self, point: Vec3) -> Option<FloorReport> {
        let gap = |report: &FloorReport| (report.position.y - point.y).abs();
        self.explain_column(point).into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    /// Reports on every surface in the point's column, highest first. This casts rays.
    pub fn explain_column(&self, point: Vec3) -> Vec<FloorReport> {
        let column = point.is_finite().then(|| column_at(point.xz(), self.cell_size));
        column.map(|column| self.explain_window(CellRect::single(column))).unwrap_or_default()
    }

    /// Reports on every surface of the scanned columns in a box. It costs as much as scanning them.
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
        let Some(geometry) = &self.grid.geometry else { return self.explain_painted(window) };
        let settings = &*self.grid.settings;
        with_columns(&**geometry, settings, window, |geometry, columns| {
            let judge = Judge::new(geometry, columns, settings, self.profile());
            let ground = judge.ground(window);
            let levels = window
                .cells()
                .flat_map(|column| columns.at(column).iter().map(move |level| (column, level)));
            let reports = levels.map(|(column, level)| {
                let report = FloorReport {
                    slope: slope_of(&level.surface),
                    normal: level.surface.normal,
                    headroom: (level.ceiling - level.surface.height).max(0.0),
                    collider: Some(level.surface.collider),
                    ..self.report(&ground, column, level.surface.height, level.surface.area)
                };
                match judge.refusal_at(level) {
                    Some((refusal, culprit)) => FloorReport {
                        cell: None,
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

    fn explain_painted(&self, window: CellRect) -> Vec<FloorReport> {
        let Some(floors) = self.grid.floors.get(tile_of(window.min)) else { return Vec::new() };
        let (ground, mut reports) = (painted_ground(self.grid, self.profile(), window), Vec::new());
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

    fn report(&self, ground: &Ground, column: IVec2, height: f32, area: Area) -> FloorReport {
        let cell = self
            .graph
            .column(column)
            .find(|place| place.height() == height)
            .map(|place| Cell(place.key()));
        let tread = ground.nearest(column, height, 0.0).map(|index| &ground.treads[index]);
        let stored = (self.grid.floors.get(tile_of(column))).is_some_and(|floors| {
            floors.column(column).any(|node| floors.heights.get(node) == height)
        });
        let refusal = match tread {
            None => Refusal::LowCeiling,
            Some(tread) => tread.refusal.unwrap_or(if stored {
                Refusal::Impassable
            } else {
                Refusal::NotScanned
            }),
        };
        let center = center_of(column, self.cell_size);
        FloorReport {
            position: Vec3::new(center.x, height, center.y),
            slope: 0.0,
            normal: Vec3::Y,
            headroom: f32::INFINITY,
            area,
            collider: None,
            cell,
            refusal: cell.is_none().then_some(refusal),
            culprit: tread.and_then(|tread| tread.culprit),
        }
    }
}
