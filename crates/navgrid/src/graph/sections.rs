//! Stretches of a tall tile's layers that no move joins, and that are therefore derived apart.

use std::ops::{Range, RangeInclusive};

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

/// Whether no two floors of these tiles, one below a band and one not, are near enough to join.
fn is_parted_at<'a>(mut tiles: impl Iterator<Item = &'a Floors>, band: i32, max_rise: f32) -> bool {
    let gap = tiles.try_fold((f32::NEG_INFINITY, f32::INFINITY), |gap, floors| {
        let (_, below, above) = floors.cut_at(band)?;
        Some((gap.0.max(below), gap.1.min(above)))
    });
    gap.is_some_and(|(below, above)| above - below > max_rise)
}

/// Cuts some layers of a tile wherever none of its own floors join across.
pub fn stretches(
    floors: &Floors,
    layers: Range<u32>,
    max_rise: f32,
) -> impl Iterator<Item = Range<u32>> {
    let (mut start, end) = (layers.start, layers.end);
    let inner = floors
        .bands
        .list
        .iter()
        .filter(move |band| (layers.start + 1..end).contains(&band.layers.start));
    let cuts = inner.filter(move |band| is_parted_at([floors].into_iter(), band.index, max_rise));
    cuts.map(|band| band.layers.start)
        .chain([end])
        .map(move |end| std::mem::replace(&mut start, end)..end)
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
        let around = grid.floors.within(CellRect::single(old.coord).grown(1));
        let is_cut = |band: &i32| {
            is_parted_at(around.iter().map(|(_, floors)| &***floors), *band, max_rise)
                && is_parted_at([&*old.floors].into_iter(), *band, max_rise)
        };
        let held = floors.bands.holding(&heights);
        let first = held.start.min(bands.len() - 1);
        Self {
            first: bands[1..=first].iter().rev().map(|band| band.index).find(is_cut),
            end: bands[held.end.max(first + 1)..].iter().map(|band| band.index).find(is_cut),
        }
    }

    pub fn meets(&self, bottom: f32, top: f32) -> bool {
        self.first.is_none_or(|first| band_of(top) >= first)
            && self.end.is_none_or(|end| band_of(bottom) < end)
    }

    /// Its layers in one of its tiles.
    pub fn layers(&self, floors: &Floors) -> Range<u32> {
        let layer_at = |band: Option<i32>| Some(floors.cut_at(band?)?.0);
        layer_at(self.first).unwrap_or(0)..layer_at(self.end).unwrap_or(floors.layers)
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::HashMap, sync::Arc};

    use fastrand::Rng;
    use glam::{IVec2, Vec3};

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
    fn tower() -> Vec<Bounds> {
        let length = |storey: u32| if storey < 3 { 20.0 } else { 15.9 };
        let mut boxes: Vec<Bounds> = (0..STOREYS)
            .map(|storey| block([0.0, 3.0 * storey as f32 - 0.2, 0.0], [length(storey), 0.2, 4.0]))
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
        boxes
    }

    fn any_place(random: &mut Rng) -> Vec3 {
        Vec3::new(random.f32() * 17.0, 3.0 * random.u32(..STOREYS) as f32, random.f32() * 4.0)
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
                .claim(ClaimId(0), Claim::Area(block([0.0, -1.0, 0.0], [20.0, 60.0, 7.0])))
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
                        [0.2, 2.8, 3.1],
                        [0.2, 2.8, 4.0],
                    ];
                    let kind = random.usize(..sizes.len());
                    let corner =
                        [place, place, place + Vec3::Y * 2.0, place.with_z(0.0), place.with_z(0.0)]
                            [kind];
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
        assert_eq!(storeys(0, 33.0), [11, 12]);
        assert_eq!(storeys(2, 3.0), [0, 1, 2]);
    }
}
