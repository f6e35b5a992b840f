//! The drops, jumps and climbs that were found, kept with the tiles in which they start.

use std::{hash::BuildHasher, sync::Arc};

use glam::{IVec2, Vec3, Vec3Swizzles};
use rustc_hash::FxBuildHasher;

use super::{links::LinkId, snapshot::Snapshot};
use crate::{
    lattice::{bounds::Bounds, rect::CellRect},
    scan::{
        arc::{LinkArc, LinkKind},
        leap::Lane,
        ledges::{find_lanes, leap_margin},
    },
    settings::profile::Profile,
};

/// An id is this byte, 20 bits for each of its tile's coordinates, and 16 that tell a tile's links apart.
const MARK: u64 = 0xa5;
const COORD_BITS: u32 = 20;
pub const MOST_LANES: usize = 32;

/// A run of ledge that a profile can drop from, jump from or climb.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoundLink {
    /// It stays the same for as long as the run begins at the same place.
    pub id: LinkId,
    /// How it is crossed along its lanes.
    pub kind: LinkKind,
    /// How it is crossed the other way, if it can be.
    pub back: Option<LinkKind>,
    /// One for each body that can cross abreast, and at least one.
    pub lanes: Vec<LinkArc>,
    pub(crate) profile: usize,
}

impl LinkId {
    /// Whether it has the form of a [`FoundLink`]'s id, whose highest byte is `0xa5`.
    pub fn is_found(self) -> bool {
        self.0 >> 56 == MARK
    }

    fn tile(self) -> IVec2 {
        let coord =
            |shift: u32| ((self.0 >> shift) as i32) << (32 - COORD_BITS) >> (32 - COORD_BITS);
        IVec2::new(coord(16), coord(16 + COORD_BITS))
    }

    pub(crate) fn in_tile(tile: IVec2, number: u16) -> Self {
        let [x, z] = tile.to_array().map(|coord| coord as u64 & ((1 << COORD_BITS) - 1));
        Self(MARK << 56 | z << (16 + COORD_BITS) | x << 16 | u64::from(number))
    }
}

impl FoundLink {
    /// A box that holds the feet all along its lanes.
    pub fn bounds(&self) -> Bounds {
        let points =
            self.lanes.iter().flat_map(|arc| [arc.from, arc.to, arc.from.with_y(arc.apex)]);
        Bounds::of_points(points).unwrap_or(Bounds::new(Vec3::ZERO, Vec3::ZERO))
    }

    /// Every way across it, with its kind.
    pub(crate) fn ways(&self) -> impl Iterator<Item = (LinkArc, LinkKind)> {
        self.lanes.iter().flat_map(|arc| {
            [(*arc, self.kind)].into_iter().chain(self.back.map(|kind| (arc.reversed(), kind)))
        })
    }

    fn is_continued_by(&self, lane: &Lane, body: &Profile, cell_size: f32) -> bool {
        let near = 1.5 * body.lane_width() + 2.0 * cell_size;
        let heading = |arc: &LinkArc| (arc.to - arc.from).xz().normalize_or_zero();
        let is_next = |arc: &LinkArc| {
            arc.from.distance(lane.arc.from) < near && arc.to.distance(lane.arc.to) < near
        };
        (self.kind, self.back) == (lane.kind, lane.back)
            && self.lanes.len() < MOST_LANES
            && heading(&self.lanes[0]).dot(heading(&lane.arc)) > 0.8
            && self.lanes.iter().any(is_next)
    }
}

impl Snapshot {
    /// Looks for the links that start in a tile, for every profile.
    pub fn find_links(&self, tile: IVec2) -> Option<Arc<[FoundLink]>> {
        let (geometry, settings) = (self.geometry.as_deref()?, &*self.settings);
        let mut links: Vec<FoundLink> = Vec::new();
        for (profile, body) in settings.profiles.iter().enumerate().filter(|(_, body)| body.leaps())
        {
            let first = links.len();
            for lane in find_lanes(geometry, settings, &self.floors, tile, profile) {
                let mut runs = links[first..].iter_mut().rev();
                if let Some(run) =
                    runs.find(|run| run.is_continued_by(&lane, body, settings.cell_size))
                {
                    run.lanes.push(lane.arc);
                    continue;
                }
                let ends = [lane.arc.from, lane.arc.to].map(|end| end.to_array().map(f32::to_bits));
                let hash = FxBuildHasher.hash_one((profile, ends)) as u16;
                let mut ids =
                    (0..=u16::MAX).map(|nth| LinkId::in_tile(tile, hash.wrapping_add(nth)));
                let id = ids.find(|id| links.iter().all(|link| link.id != *id));
                let Lane { arc, kind, back } = lane;
                links.extend(id.map(|id| FoundLink { id, kind, back, lanes: vec![arc], profile }));
            }
        }
        links.sort_unstable_by_key(|link| link.id);
        (!links.is_empty()).then(|| links.into())
    }

    pub fn found_link(&self, id: LinkId) -> Option<&FoundLink> {
        self.found_links.get(id.tile())?.iter().find(|link| link.id == id)
    }

    /// Those that pass over or under some columns.
    pub fn found_links_near(&self, columns: CellRect) -> impl Iterator<Item = &FoundLink> {
        let margin = leap_margin(&self.settings).filter(|_| self.found_links.len() > 0);
        let tiles = margin.map(|margin| self.found_links.within(columns.grown(margin).tiles()));
        let links = tiles.into_iter().flatten().flat_map(|(_, links)| links.iter());
        links.filter(move |link| {
            CellRect::touching(link.bounds(), self.settings.cell_size).intersects(columns)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_gives_its_tile_back() {
        for tile in [IVec2::ZERO, IVec2::new(-1, 7), IVec2::new((1 << 19) - 1, -(1 << 19))] {
            let id = LinkId::in_tile(tile, u16::MAX);
            assert!(id.is_found() && id.tile() == tile);
        }
    }
}
