//! Scans a rectangle of columns.

use glam::{IVec2, Vec2};

use super::{
    columns::Columns,
    filter::SpanFilter,
    geometry::{Geometry, Neighborhood},
    spans::SpanField,
};
use crate::{
    floors::layers::{FloorRecord, Floors, LayerNudge, pass},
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
    pub fn union(self, other: Self) -> Self {
        Self {
            columns: self.columns.union(other.columns),
            bottom: self.bottom.min(other.bottom),
            top: self.top.max(other.top),
        }
    }

    #[inline]
    fn holds(&self, height: f32) -> bool {
        (self.bottom..=self.top).contains(&height)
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

/// Scans `window`, and gives each of its columns' floors to `write`. Those above and below it are
/// taken from the `old` floors of its tile.
pub(crate) fn scan_window(
    geometry: &dyn Geometry,
    settings: &GridSettings,
    window: Window,
    old: Option<&Floors>,
    clip: Bounds,
    mut write: impl FnMut(IVec2, &[FloorRecord], &[LayerNudge]),
) -> ScanCounts {
    // A column at the limit may have lost floors that now have room.
    let is_full = old.is_some_and(|old| old.layers >= settings.max_floors);
    let window = if is_full { window.columns.into() } else { window };
    let old = old.filter(|old| !window.holds(old.lowest) || !window.holds(old.highest));
    let kept = window.columns.intersection(CellRect::centered_in(clip, settings.cell_size));
    with_columns(geometry, settings, window, |geometry, columns| {
        let grounds: Vec<SpanField> = (settings.profiles.iter())
            .map(|profile| {
                SpanFilter { clip, ..SpanFilter::new(geometry, columns, settings, profile) }
                    .ground(window.columns)
            })
            .collect();
        let mut counts = ScanCounts { columns: columns.cells.area(), overfull: None };
        let (mut records, mut nudged, mut nudges) =
            (Vec::<FloorRecord>::new(), Vec::new(), Vec::new());
        for column in window.columns.cells() {
            records.clear();
            if let Some(old) = old {
                for node in old.column(column).filter(|node| !window.holds(old.heights.get(*node)))
                {
                    let record = old.record(node);
                    let profiles = (0..grounds.len())
                        .filter(|profile| record.passes[*profile] & pass::NUDGED != 0);
                    nudged.extend(
                        profiles.map(|profile| {
                            (record.height, profile as u8, old.nudge(node, profile))
                        }),
                    );
                    records.push(record);
                }
            }
            for (profile, ground) in grounds.iter().enumerate().filter(|_| kept.contains(column)) {
                for floor in ground.spans[ground.column(column)]
                    .iter()
                    .filter(|floor| floor.pass != 0 && window.holds(floor.height))
                {
                    let at = records.partition_point(|record| record.height < floor.height);
                    if records.get(at).is_none_or(|record| record.height != floor.height) {
                        records.insert(at, FloorRecord::new(floor.height, floor.area));
                    }
                    records[at].passes[profile] |= floor.pass;
                    nudged.extend(floor.nudge.map(|nudge| (floor.height, profile as u8, nudge)));
                }
            }
            if records.len() > settings.max_floors as usize {
                records.truncate(settings.max_floors as usize);
                counts.overfull.get_or_insert(center_of(column, settings.cell_size));
            }
            nudges.clear();
            nudges.extend(nudged.drain(..).map(|(height, profile, nudge)| {
                let layer = records.partition_point(|record| record.height < height) as u32;
                LayerNudge { layer, profile, nudge }
            }));
            write(column, &records, &nudges);
        }
        counts
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Profile, fixtures::*, floors::layers::pass};

    /// The height of each floor of column (8, 0), and whether the first two profiles may use it.
    fn scan(deck: f32, settings: &GridSettings, clip: Bounds) -> (Vec<(f32, [bool; 2])>, bool) {
        let level = Boxes(vec![GROUND, slab(-4.0..8.0, deck - 0.25..deck)]);
        let mut floors = Vec::new();
        let counts = scan_window(
            &level,
            settings,
            rect((8, 0), (8, 0)).into(),
            None,
            clip,
            |_, records, _| {
                let users = |record: &FloorRecord| {
                    [0, 1].map(|index| record.passes[index] & pass::WALKABLE != 0)
                };
                floors.extend(records.iter().map(|record| (record.height, users(record))));
            },
        );
        (floors, counts.overfull.is_some())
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
