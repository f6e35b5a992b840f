//! Scans a rectangle of columns.

use std::ops::RangeInclusive;

use glam::Vec2;

use super::{
    columns::Columns,
    filter::SpanFilter,
    geometry::{Geometry, Neighborhood},
    spans::SpanField,
};
use crate::{
    floors::draft::FloorsDraft,
    lattice::{bounds::Bounds, coords::center_of, rect::CellRect},
    settings::grid::GridSettings,
};

/// The floors to work out again: those of some columns, between two heights.
#[derive(Clone, Copy)]
pub struct Window {
    pub columns: CellRect,
    pub bottom: f32,
    pub top: f32,
}

impl From<CellRect> for Window {
    fn from(columns: CellRect) -> Self {
        Self { columns, bottom: f32::MIN, top: f32::MAX }
    }
}

impl Window {
    pub const EMPTY: Self = Self { columns: CellRect::EMPTY, bottom: f32::MAX, top: f32::MIN };

    pub fn union(self, other: Self) -> Self {
        Self {
            columns: self.columns.union(other.columns),
            bottom: self.bottom.min(other.bottom),
            top: self.top.max(other.top),
        }
    }

    #[inline]
    pub fn heights(&self) -> RangeInclusive<f32> {
        self.bottom..=self.top
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ScanCounts {
    pub columns: u64,
    /// A column that had more floors than the limit.
    pub overfull: Option<Vec2>,
}

impl ScanCounts {
    pub fn add(&mut self, other: Self) {
        self.columns += other.columns;
        self.overfull = self.overfull.or(other.overfull);
    }
}

/// Casts the columns that bear on `window`, and lends them with the geometry around them.
pub fn with_columns<T>(
    geometry: &dyn Geometry,
    settings: &GridSettings,
    window: impl Into<Window>,
    then: impl FnOnce(&dyn Geometry, &Columns) -> T,
) -> T {
    let (Window { columns, bottom, top }, margin) = (window.into(), settings.vertical_influence());
    let cells = columns.grown(settings.rim());
    let radius = settings.profiles.iter().map(|profile| profile.radius).fold(0.0, f32::max);
    let neighborhood = Neighborhood {
        bounds: cells.bounds(
            settings.cell_size,
            (bottom - margin).max(f32::MIN),
            (top + margin).min(f32::MAX),
        ),
        reach: radius.max(settings.cell_size * 0.25) + settings.cell_size * 0.51,
    };
    let narrowed = geometry.narrowed(&neighborhood);
    let geometry = narrowed.as_deref().unwrap_or(geometry);
    then(geometry, &Columns::cast(geometry, cells, settings))
}

/// Scans `window`, and puts its floors in place of those that `draft` has there.
pub(crate) fn scan_window(
    geometry: &dyn Geometry,
    settings: &GridSettings,
    window: Window,
    clip: Bounds,
    draft: &mut FloorsDraft,
) -> ScanCounts {
    let kept = window.columns.intersection(CellRect::centered_in(clip, settings.cell_size));
    draft.remove_floors(window.columns, window.heights());
    with_columns(geometry, settings, window, |geometry, columns| {
        let mut overfull = None;
        for (index, profile) in settings.profiles.iter().enumerate() {
            let filter =
                SpanFilter { clip, ..SpanFilter::new(geometry, columns, settings, profile) };
            let ground = filter.ground(window.columns);
            keep_floors(&ground, Window { columns: kept, ..window }, index, draft);
            overfull = overfull.or(ground.overfull);
        }
        let overfull = draft.truncate(window.columns, settings.max_floors).or(overfull);
        ScanCounts {
            columns: columns.cells.area(),
            overfull: overfull.map(|column| center_of(column, settings.cell_size)),
        }
    })
}

/// Adds the spans in a window that a profile may stand on.
fn keep_floors(ground: &SpanField, window: Window, profile: usize, draft: &mut FloorsDraft) {
    let columns = window.columns;
    for layer in (0..ground.layers()).filter(|_| !columns.is_empty()) {
        for z in columns.min.y..columns.max.y + 1 {
            let first = ground.index(columns.min.with_y(z), layer);
            let row = first..first + columns.width();
            let (heights, areas) = (&ground.heights[row.clone()], &ground.areas[row.clone()]);
            draft.add_row(
                columns.min.with_y(z),
                (heights, areas),
                (profile, &ground.passes[row]),
                window.heights(),
            );
        }
    }
    for (&index, &nudge) in &ground.nudges {
        let (column, height) = (ground.column_of(index), ground.heights[index]);
        if columns.contains(column)
            && window.heights().contains(&height)
            && ground.passes[index] != 0
        {
            draft.add_nudge(column, height, profile, nudge);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Profile, fixtures::*, floors::layers::pass};

    /// The height of each floor of column (8, 0), and whether the first two profiles may use it.
    fn scan(deck: f32, settings: &GridSettings, clip: Bounds) -> (Vec<(f32, [bool; 2])>, bool) {
        let level = Boxes(vec![GROUND, slab(-4.0..8.0, deck - 0.25..deck)]);
        let (column, mut draft) =
            (glam::IVec2::new(8, 0), FloorsDraft::new(settings.profiles.len()));
        let counts =
            scan_window(&level, settings, CellRect::single(column).into(), clip, &mut draft);
        let floors = draft.freeze().unwrap();
        let records = floors.column(column).map(|node| floors.record(node));
        let users = |passes: &[u8]| [0, 1].map(|index| passes[index] & pass::WALKABLE != 0);
        (
            records.map(|record| (record.height, users(&record.passes))).collect(),
            counts.overfull.is_some(),
        )
    }

    #[test]
    fn profiles_share_the_floors_that_both_can_use() {
        let cat = Profile::new("cat").with_radius(0.1).with_height(0.5).with_step(0.1);
        let settings = GridSettings::default().with_profiles([Profile::default(), cat]);
        assert_eq!(
            scan(1.0, &settings, Bounds::EVERYWHERE),
            (vec![(0.0, [false, true]), (1.0, [true, true])], false)
        );
    }

    #[test]
    fn a_floor_outside_the_clip_is_left_out() {
        let scanned = scan(3.0, &GridSettings::default(), slab(0.0..4.0, 1.0..4.0));
        assert_eq!(scanned, (vec![(3.0, [true, false])], false));
    }

    #[test]
    fn an_overfull_column_keeps_its_lowest_floors_and_is_reported() {
        let settings = GridSettings::default().with_max_floors(1);
        assert_eq!(scan(3.0, &settings, Bounds::EVERYWHERE), (vec![(0.0, [true, false])], true));
    }
}
