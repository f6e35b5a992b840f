//! The grid in parts, for a debug view.

use std::{fmt, sync::Arc};

use glam::{IVec2, Vec3};

use super::view::GridView;
use crate::{
    graph::{cell_ref::CellRef, mesh::Portal, profile_graph::Slot},
    lattice::{bounds::Bounds, direction::STEPS, rect::CellRect},
};

/// A part of the grid that changes as a whole, for whoever keeps something made from it, such as
/// a mesh. Patches are equal while nothing in them has changed.
#[derive(Clone)]
pub struct Patch {
    slot: Slot,
    bounds: Bounds,
}

impl Patch {
    /// Names the patch's place in the world, across edits.
    pub fn id(&self) -> u64 {
        let IVec2 { x, y } = self.slot.tile.coord;
        u64::from(x as u32) << 32 | u64::from(y as u32)
    }

    /// Holds the patch's cells and no others.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Whether the two are equal but for their [`RegionId`](crate::RegionId)s.
    pub fn has_same_cells(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.slot.tile, &other.slot.tile)
    }
}

impl PartialEq for Patch {
    fn eq(&self, other: &Self) -> bool {
        self.has_same_cells(other) && self.slot.regions == other.slot.regions
    }
}

impl fmt::Debug for Patch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Patch").field("bounds", &self.bounds).finish_non_exhaustive()
    }
}

impl<'g> GridView<'g> {
    /// The patches that hold walkable cells, in no fixed order.
    pub fn patches(&self) -> impl Iterator<Item = Patch> + use<'g> {
        let (cell_size, projection) = (self.inner.cell_size, self.projection);
        self.inner.graph.slots.iter().map(move |(coord, slot)| {
            let floors = &slot.tile.floors;
            let bounds = CellRect::of_tile(coord).bounds(cell_size, floors.lowest, floors.highest);
            Patch { slot: slot.clone(), bounds: projection.to_game(bounds) }
        })
    }

    /// The smallest box of whole patches that holds every walkable cell.
    pub fn bounds(&self) -> Option<Bounds> {
        self.patches().map(|patch| patch.bounds).reduce(Bounds::union)
    }

    /// The edges of the coarse graph within a patch, as straight lines: from the middle of each
    /// polygon's portals to each of them.
    pub fn coarse_edges(&self, patch: &Patch) -> Vec<[Vec3; 2]> {
        let Some(Slot { tile, seams, .. }) = self.inner.graph.slots.get(patch.slot.tile.coord)
        else {
            return Vec::new();
        };
        let middle = |portal: &Portal| {
            let [first, last] =
                [0, 1].map(|end| self.inner.center(CellRef { tile, node: portal.node(end) }));
            let ahead = STEPS[portal.direction()].as_vec2() * self.inner.cell_size / 2.0;
            first.midpoint(last) + Vec3::new(ahead.x, 0.0, ahead.y)
        };
        (0..tile.mesh.polygons.len() as u32)
            .flat_map(|polygon| {
                let middles: Vec<Vec3> = tile
                    .mesh
                    .portals
                    .of(polygon)
                    .iter()
                    .chain(seams.of(polygon))
                    .map(middle)
                    .collect();
                let hub = middles.iter().sum::<Vec3>() / middles.len() as f32;
                middles.into_iter().map(move |middle| self.projection.to_game([hub, middle]))
            })
            .collect()
    }
}
