//! Gives each member of a group its own place at a goal.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    graph::{cell_point::CellPoint, cell_ref::CellKey, reach::Reach, view::GraphView},
    lattice::{
        direction::{FIRST_DIAGONAL, directions_in},
        rect::CellRect,
    },
    query::view::GridView,
};

/// The distance between places, in radii of the widest body that fits at the goal.
const CLOSE: f32 = 2.6;
const LOOSE: f32 = 5.0;
/// The most cells that are searched for each place that is missing.
const CELLS_A_PLACE: usize = 4096;
/// The most passes in which members swap places to shorten their walks.
const MOST_PASSES: usize = 8;
/// How many others each member tries to swap with in one pass.
const MOST_PARTNERS: usize = 256;

/// The shape that a group takes at its goal. It faces the way that it came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Formation {
    /// Ranks and files, about square.
    #[default]
    Block,
    /// The shape that it has now, drawn together if it is scattered.
    Keep,
    /// One rank, side by side.
    Line,
    /// A block with a body's width between neighbours, and half as much again.
    Loose,
}

impl Formation {
    /// A place near `goal` for each member, given as its feet and its view of the grid.
    ///
    /// Places that are blocked, or that a wall parts from the goal, are left out for the nearest
    /// free ones. A member for which there is none, or that cannot reach its own, gets `goal`.
    pub fn places(self, members: &[(Vec3, GridView)], goal: Vec3) -> Vec<Vec3> {
        if let Some(by) = members.first().and_then(|member| member.1.projection.inward()) {
            let members = Vec::from_iter(
                members.iter().map(|(feet, view)| (by.map(*feet), view.in_metres())),
            );
            return by.reversed().map(self.places(&members, by.map(goal)));
        }
        let mut views: Vec<GraphView> = members.iter().map(|member| member.1.inner).collect();
        views.sort_by(|a, b| b.profile().radius.total_cmp(&a.profile().radius));
        let widest_that_fits = views.into_iter().find_map(|view| Some((view, view.snap(goal)?)));
        let is_sound = members.iter().all(|member| member.0.is_finite());
        let Some((view, middle)) = widest_that_fits.filter(|_| is_sound) else {
            return vec![goal; members.len()];
        };
        let starts: Vec<Vec2> = members.iter().map(|member| member.0.xz()).collect();
        let center = starts.iter().sum::<Vec2>() / starts.len() as f32;
        let radii = if self == Self::Loose { LOOSE } else { CLOSE };
        let spacing = (radii * view.profile().radius).max(view.cell_size);
        let forward = (view.position(middle).xz() - center).normalize_or(Vec2::X);
        let offsets = self.offsets(&starts, center, forward, spacing);

        let seen = offsets.iter().filter_map(|offset| {
            let delta = view.in_units(*offset);
            view.graph.trace(middle, delta).map(|_| view.slide(middle, delta))
        });
        let mut places: Vec<Vec3> = seen.map(|place| view.position(place)).collect();
        fill(&view, middle, 0.95 * spacing, members.len(), &mut places);
        places.resize(members.len(), view.position(middle));

        assign(&starts, &mut places, forward);
        for (place, (feet, own)) in places.iter_mut().zip(members) {
            let ends = own.inner.snap(*feet).zip(own.inner.snap(*place));
            let reaches = |(start, end): (CellPoint, CellPoint)| {
                Reach::from(own.inner.graph, start.cell).contains(own.inner.graph, end.cell)
            };
            if ends.is_some_and(|ends| !reaches(ends)) {
                *place = goal;
            }
        }
        places
    }

    fn offsets(self, starts: &[Vec2], center: Vec2, forward: Vec2, spacing: f32) -> Vec<Vec2> {
        let count = starts.len();
        if self == Self::Keep {
            let extent = starts.iter().map(|start| start.distance(center)).fold(0.0, f32::max);
            let scale = (2.0 * spacing * (count as f32).sqrt() / extent).min(1.0);
            let mut offsets: Vec<Vec2> = Vec::new();
            for offset in starts.iter().map(|start| (*start - center) * scale) {
                let least = spacing * 2.0 / CLOSE * if scale < 1.0 { 1.1 } else { 0.0 };
                if least == 0.0 || offsets.iter().all(|other| other.distance(offset) >= least) {
                    offsets.push(offset);
                }
            }
            return offsets;
        }
        let files = if self == Self::Line { count } else { (count - 1).isqrt() + 1 };
        let ranks = count.div_ceil(files);
        let offset = |index: usize| {
            let (rank, file) = (index / files, index % files);
            let in_rank = files.min(count - rank * files);
            let along = (ranks - 1) as f32 / 2.0 - rank as f32;
            (forward * along + forward.perp() * (file as f32 - (in_rank - 1) as f32 / 2.0))
                * spacing
        };
        (0..count).map(offset).collect()
    }
}

/// Adds the free places that are the shortest walk from the middle, until there are `count`.
fn fill<'g>(
    view: &GraphView<'g>,
    middle: CellPoint<'g>,
    spacing: f32,
    count: usize,
    places: &mut Vec<Vec3>,
) {
    let bin = |point: Vec3| (point.xz() / spacing).floor().as_ivec2();
    let mut bins = FxHashMap::<_, Vec<Vec3>>::default();
    places.iter().for_each(|place| bins.entry(bin(*place)).or_default().push(*place));
    let mut open = BinaryHeap::from([Reverse((0_u32, middle.cell.key().rank()))]);
    let mut seen = FxHashSet::default();
    while places.len() < count
        && seen.len() < CELLS_A_PLACE * count
        && let Some(Reverse((walk, (z, x, layer)))) = open.pop()
    {
        let key = CellKey { column: [x, z].into(), layer };
        if !seen.insert(key) {
            continue;
        }
        let (cell, place) = (view.graph.cell(key), view.center(view.graph.cell(key)));
        let around = CellRect::single(bin(place)).grown(1).cells();
        if around
            .filter_map(|bin| bins.get(&bin))
            .flatten()
            .all(|other| other.distance(place) >= spacing)
        {
            bins.entry(bin(place)).or_default().push(place);
            places.push(place);
        }
        for direction in directions_in(cell.moves()) {
            // Five to seven is nearly one to the root of two.
            let stride = if direction < FIRST_DIAGONAL { 5 } else { 7 };
            open.push(Reverse((walk + stride, view.graph.step(cell, direction).key().rank())));
        }
    }
}

/// Orders `places` so that the sum of the squared walks is small. Then tracks seldom cross, and
/// those in front go furthest, so nobody has to get through those who have arrived.
fn assign(starts: &[Vec2], places: &mut [Vec3], forward: Vec2) {
    let files = (starts.len() - 1).isqrt() + 1;
    let in_order = |points: &[Vec2]| {
        let mut order: Vec<usize> = (0..points.len()).collect();
        let by = |axis: Vec2| {
            move |a: &usize, b: &usize| points[*a].dot(axis).total_cmp(&points[*b].dot(axis))
        };
        order.sort_by(by(forward));
        order.chunks_mut(files).for_each(|rank| rank.sort_by(by(forward.perp())));
        order
    };
    let members = in_order(starts);
    let flat: Vec<Vec2> = places.iter().map(|place| place.xz()).collect();
    let mut sorted: Vec<Vec3> = in_order(&flat).into_iter().map(|index| places[index]).collect();
    for _ in 0..MOST_PASSES {
        let mut has_swapped = false;
        for a in 0..members.len() {
            for b in a + 1..members.len().min(a + MOST_PARTNERS) {
                if (starts[members[a]] - starts[members[b]]).dot((sorted[a] - sorted[b]).xz()) < 0.0
                {
                    sorted.swap(a, b);
                    has_swapped = true;
                }
            }
        }
        if !has_swapped {
            break;
        }
    }
    members.into_iter().zip(sorted).for_each(|(member, place)| places[member] = place);
}
