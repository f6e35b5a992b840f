//! The storeys of a tall tile that are derived apart: its stretches, which no move within it joins,
//! and sections, which no move in the ring around it joins either.

use std::ops::{Range, RangeInclusive};

use glam::IVec2;

use super::{snapshot::Snapshot, tile::Tile};
use crate::{
    floors::{bands::band_of, layers::Floors},
    lattice::rect::CellRect,
};

/// Some bands of height in a tile and in those around it. `None` leaves that end open.
#[derive(Clone, Copy, Default)]
pub struct Section {
    first: Option<i32>,
    end: Option<i32>,
}

/// Cuts some layers of a tile wherever none of its own floors join across.
pub fn stretches(
    floors: &Floors,
    layers: Range<u32>,
    max_rise: f32,
) -> impl Iterator<Item = Range<u32>> {
    let (mut start, end) = (layers.start, layers.end);
    let parted = floors
        .bands
        .list
        .array_windows()
        .filter(move |[below, above]| above.lowest - below.highest > max_rise);
    let cuts = parted
        .map(|[_, above]| above.layers.start)
        .filter(move |layer| (layers.start + 1..end).contains(layer));
    cuts.chain([end]).map(move |end| std::mem::replace(&mut start, end)..end)
}

/// The tiles that have floors in a tile's columns or in the ring around them, each with its part of those.
fn parts_around(grid: &Snapshot, coord: IVec2) -> Vec<(IVec2, &Floors, CellRect)> {
    let columns = CellRect::of_tile(coord).grown(1);
    let tiles = grid.floors.within(columns.tiles()).into_iter();
    tiles
        .map(|(tile, floors)| (tile, &**floors, columns.intersection(CellRect::of_tile(tile))))
        .collect()
}

impl Section {
    /// The least that holds the floors at some heights, and leaves the rest of an `old` tile as it is.
    pub fn around(
        grid: &Snapshot,
        old: &Tile,
        heights: RangeInclusive<f32>,
        max_rise: f32,
    ) -> Self {
        let Some(floors) = grid.floors.get(old.coord) else { return Self::default() };
        let bands = &floors.bands.list;
        if bands.is_empty() || !floors.is_laid_out_like(&old.floors) {
            return Self::default();
        }
        let ring = parts_around(grid, old.coord);
        // No two floors may be near enough to join, of which one is below the band and one is not.
        let is_cut = |place: &usize| {
            let [own, before] = [bands, &old.floors.bands.list]
                .map(|bands| (bands[place - 1].highest, bands[*place].lowest));
            let is_wide = |(highest, lowest): &(f32, f32)| lowest - highest > max_rise;
            let narrowed = |gap: (f32, f32), (_, floors, columns): &(_, &Floors, _)| {
                let divide = floors.divide(bands[*place].index, *columns);
                Some((gap.0.max(divide.highest), gap.1.min(divide.lowest))).filter(is_wide)
            };
            is_wide(&own)
                && is_wide(&before)
                && ring.iter().filter(|part| part.0 != old.coord).try_fold(own, narrowed).is_some()
        };
        let (held, index) = (floors.bands.holding(&heights), |place: usize| bands[place].index);
        let first = held.start.min(bands.len() - 1);
        Self {
            first: (1..=first).rev().find(is_cut).map(index),
            end: (held.end.max(first + 1)..bands.len()).find(is_cut).map(index),
        }
    }

    pub fn meets(&self, bottom: f32, top: f32) -> bool {
        self.first.is_none_or(|first| band_of(top) >= first)
            && self.end.is_none_or(|end| band_of(bottom) < end)
    }

    /// Its layers in the tile that it was made for.
    pub fn layers(&self, floors: &Floors) -> Range<u32> {
        let layer_at = |band: i32| {
            floors.bands.first_layer(floors.bands.list.partition_point(|own| own.index < band))
        };
        self.first.map_or(0, layer_at)..self.end.map_or(floors.layers, layer_at)
    }

    /// That tile and those around it, each with the columns and the layers that bear on it. The
    /// layers of the others may hold more floors, which join none of the section's.
    pub fn parts<'g>(
        &self,
        grid: &'g Snapshot,
        coord: IVec2,
    ) -> Vec<(&'g Floors, CellRect, Range<u32>)> {
        let with_layers = |(tile, floors, columns): (IVec2, &'g Floors, CellRect)| {
            let start = || self.first.map_or(0, |band| floors.divide(band, columns).start);
            let end = || self.end.map_or(floors.layers, |band| floors.divide(band, columns).end);
            (floors, columns, if tile == coord { self.layers(floors) } else { start()..end() })
        };
        parts_around(grid, coord)
            .into_iter()
            .map(with_layers)
            .filter(|part| !part.2.is_empty())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::HashMap, sync::Arc};

    use fastrand::Rng;
    use glam::Vec3;

    use super::*;
    use crate::{
        Bounds, Claim, ClaimId, Cost, Footprint, Grid, GridSettings, Link, LinkId, Survey, Zone,
        ZoneId,
        fixtures::*,
        graph::{profile_graph::Slot, tile::flag},
    };

    const STOREYS: u32 = 16;

    fn block(min: [f32; 3], size: [f32; 3]) -> Bounds {
        Bounds::new(min.into(), Vec3::from(min) + Vec3::from(size))
    }

    /// Three tiles long. The third has few storeys, and two flights of stairs lie in the second.
    /// The tile to the north of the first has shelves at all heights, and so no bands.
    fn tower() -> Vec<Bounds> {
        let length = |storey: u32| if storey < 3 { 20.0 } else { 15.9 };
        let mut boxes: Vec<Bounds> = (0..STOREYS)
            .map(|storey| block([0.0, 3.0 * storey as f32 - 0.2, -2.0], [length(storey), 0.2, 6.0]))
            .collect();
        for (floor, stair) in [12.0, 33.0]
            .into_iter()
            .flat_map(|floor| (1..10).map(move |stair| (floor, stair as f32)))
        {
            boxes.push(block([9.0 + 0.5 * stair, floor + 0.3 * stair - 0.1, 4.0], [0.5, 0.1, 2.0]));
        }
        boxes.extend([12.0, 33.0].into_iter().flat_map(|floor| {
            [
                block([7.5, floor - 0.1, 4.0], [2.0, 0.1, 2.0]),
                block([14.0, floor + 2.9, 4.0], [1.9, 0.1, 2.0]),
            ]
        }));
        let shelf = |nth: u32| {
            block([(nth / 2 % 2 * 3) as f32, 2.0 * nth as f32 - 1.0, -6.0], [2.0, 0.1, 2.0])
        };
        boxes.extend((0..30).map(shelf));
        boxes
    }

    fn any_place(random: &mut Rng) -> Vec3 {
        Vec3::new(random.f32() * 17.0, 3.0 * random.u32(..STOREYS) as f32, random.f32() * 6.0 - 2.0)
    }

    /// All that a tile's tables say, but for its regions' labels.
    fn contents(Slot { tile, seams, .. }: &Slot) -> Vec<String> {
        let (mesh, floors) = (&tile.mesh, &tile.floors);
        let node = |node: u32| {
            (
                node,
                floors.record(node),
                floors.nudge(node, 0),
                tile.costs.get(node),
                mesh.polygon_of.get(node),
            )
        };
        let polygon = |at: u32| {
            (&mesh.polygons[at as usize], mesh.portals.of(at), mesh.notches.of(at), seams.of(at))
        };
        let stops = tile.stops.iter().flatten().map(|stops| (stops.through, stops.blind));
        let mut lines = vec![
            format!("{:?}", (&floors.bands, floors.lowest, floors.highest)),
            format!(
                "{:?}",
                (tile.open_count, tile.least_cost, tile.greatest_cost, &tile.link_ends)
            ),
            format!("{:?}", (&tile.words, &tile.plain, tile.passages.len(), Vec::from_iter(stops))),
            format!("{:?}", (&mesh.borders.items, &mesh.cuts, mesh.piece_count)),
        ];
        let shifting =
            tile.open_nodes().filter(|at| tile.words[*at as usize] & flag::SHIFTS_LAYER != 0);
        lines.extend(shifting.map(|at| format!("{:?}", tile.shifts.get(at))));
        lines.extend(tile.open_nodes().map(|at| format!("{:?}", node(at))));
        lines.extend((0..mesh.polygons.len() as u32).map(|at| format!("{:?}", polygon(at))));
        lines
    }

    fn assert_same(kept: &Grid, fresh: &Grid) {
        assert_eq!(graph(kept).slots.len(), graph(fresh).slots.len());
        let (mut forth, mut back) = (HashMap::new(), HashMap::new());
        for (coord, expected) in graph(fresh).slots.iter() {
            let slot = graph(kept).slots.get(coord).unwrap();
            contents(slot)
                .iter()
                .zip(&contents(expected))
                .for_each(|(line, expected)| assert_eq!(line, expected));
            for (own, other) in slot.regions.iter().zip(&*expected.regions) {
                assert_eq!(
                    (*forth.entry(own).or_insert(other), *back.entry(other).or_insert(own)),
                    (other, own)
                );
            }
        }
    }

    #[test]
    fn a_tower_that_is_edited_a_storey_at_a_time_is_the_same_as_a_fresh_one() {
        let (mut random, empty) = (Rng::with_seed(1), Grid::new(GridSettings::default()).unwrap());
        let start = || {
            let mut survey = Survey::new(&empty);
            survey
                .claim(ClaimId(0), Claim::Area(block([0.0, -1.0, -7.0], [20.0, 60.0, 14.0])))
                .unwrap();
            survey
        };
        let (mut boxes, mut survey, mut grid) = (tower(), start(), empty.clone());
        let (built, mut zones) = (boxes.len(), HashMap::new());
        let link = Link::two_way(Vec3::new(2.0, 3.0, 2.0), Vec3::new(2.0, 30.0, 2.0));
        for round in 0..120 {
            let place = any_place(&mut random);
            match random.u8(..8) {
                0 | 1 => {
                    let cost = if random.bool() {
                        Cost::Impassable
                    } else {
                        Cost::Times(0.5 + random.f32())
                    };
                    zones.insert(
                        ZoneId(random.u64(..4)),
                        Zone::new(
                            place + Vec3::Y * random.f32() * 3.0,
                            Footprint::Circle(1.0),
                            cost,
                        ),
                    );
                }
                2..=4 if boxes.len() > built => {
                    survey.touch(boxes.swap_remove(random.usize(built..boxes.len())))
                }
                _ => {
                    // A crate, a kerb, a shelf, or a wall that leaves a gap or none.
                    let sizes = [
                        [1.0; 3],
                        [2.0, 0.3, 2.0],
                        [2.0, 0.1, 2.0],
                        [0.2, 2.8, 5.1],
                        [0.2, 2.8, 6.0],
                    ];
                    let kind = random.usize(..sizes.len());
                    let corner = [
                        place,
                        place,
                        place + Vec3::Y * 2.0,
                        place.with_z(-2.0),
                        place.with_z(-2.0),
                    ][kind];
                    boxes.push(block(corner.into(), sizes[kind]));
                    survey.touch(boxes[boxes.len() - 1]);
                }
            }
            let updated = |grid: &Grid, survey: &mut Survey| {
                edited(grid, |edit| {
                    survey.plan(edit, Arc::new(Boxes(boxes.clone())));
                    edit.set_link(LinkId(0), link.clone())?;
                    zones.iter().try_for_each(|(id, zone)| edit.set_zone(*id, *zone))
                })
            };
            grid = updated(&grid, &mut survey);
            if round % 12 == 0 {
                assert_same(&grid, &updated(&empty, &mut start()));
            }
        }
    }

    #[test]
    fn a_section_is_the_storeys_near_a_change_and_those_that_stairs_join_to_them() {
        let grid = Boxes(tower()).scan();
        let storeys = |x: i32, height: f32| {
            let tile = graph(&grid).tile(IVec2::new(x, 0)).unwrap();
            let layers = Section::around(&grid.0, tile, height..=height, 0.7).layers(&tile.floors);
            let nodes = tile
                .floors
                .column(IVec2::new(32 * x + 8, 8))
                .filter(|node| layers.contains(&(node >> 10)));
            Vec::from_iter(nodes.map(|node| (tile.floors.heights.get(node) / 3.0).round() as u32))
        };
        assert_eq!(storeys(0, 24.0), [8]);
        assert_eq!(storeys(0, 33.0), [11]);
        assert_eq!(storeys(1, 33.0), [11, 12]);
        assert!(
            grid.0
                .floors
                .get(IVec2::NEG_Y)
                .is_some_and(|beside| beside.layers >= STOREYS && beside.bands.list.is_empty())
        );
        assert_eq!(storeys(2, 3.0), [0, 1, 2]);
    }
}
