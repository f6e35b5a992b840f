//! The reasons to scan a tile, and their tally.

use glam::{IVec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::lattice::{bounds::Bounds, rect::CellRect};

/// Names a claim to its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClaimId(pub u64);

/// A reason to scan some of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Claim {
    /// Everything under this box is scanned.
    Area(Bounds),
    /// The box of a collider that may be stood on. It is scanned whole unless it is vast, like a
    /// half-space. Vast ground is scanned only within the padding of other claims.
    Ground(Bounds),
    /// Vast ground is scanned around this box.
    Presence(Bounds),
    /// Vast ground is scanned along the line between these points.
    Journey(Vec3, Vec3),
}

/// The tiles of a claim.
#[derive(Clone, Default, PartialEq)]
pub(super) struct ClaimedTiles {
    pub solid: Option<CellRect>,
    pub vast: Option<CellRect>,
    pub near: SmallVec<[CellRect; 1]>,
    pub is_journey: bool,
}

/// How many claims each tile has.
pub(super) type Counts = FxHashMap<IVec2, u32>;

/// How many tiles the rectangles cover, or some number past `most`.
pub(super) fn union_area<'a>(rects: impl Iterator<Item = &'a CellRect>, most: u64) -> u64 {
    let mut tiles = FxHashSet::default();
    for rect in rects {
        if rect.area().max(tiles.len() as u64) > most {
            return rect.area().max(tiles.len() as u64);
        }
        tiles.extend(rect.cells());
    }
    tiles.len() as u64
}

/// Tells `flipped` of each tile that gains its first claim or loses its last.
pub(super) fn count(
    counts: &mut Counts,
    tiles: CellRect,
    change: i32,
    mut flipped: impl FnMut(IVec2),
) {
    for tile in tiles.cells() {
        let count = counts.entry(tile).or_default();
        let before = std::mem::replace(count, count.saturating_add_signed(change));
        if before == 0 || *count == 0 {
            flipped(tile);
        }
        if *count == 0 {
            counts.remove(&tile);
        }
    }
}
