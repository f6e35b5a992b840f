//! All the solids of a level, in maps whose clones share what has not changed.

use std::{fmt, sync::Arc};

use glam::{IVec2, Vec3Swizzles};
use navgrid::{
    BodyProbe, Bounds, ColliderId, DownRay, Geometry, InputError, Neighborhood, Surface,
};
use rustc_hash::FxBuildHasher;

use super::{
    narrowed::Narrowed,
    piece::Piece,
    solid::{Entry, Solid},
};

type Map<K, V> = rpds::HashTrieMapSync<K, V, FxBuildHasher>;

/// Bins of tier n are `8 * 4^n` metres wide. A solid goes in the first tier whose bins fit it.
const TIERS: usize = 24;

fn bin_size(tier: usize) -> f32 {
    (8_u64 << (2 * tier)) as f32
}

/// A level made of Parry shapes. It is cheap to clone, and to change after cloning.
#[derive(Clone)]
pub struct ParryGeometry {
    entries: Map<ColliderId, Arc<Entry>>,
    /// Each solid is in one bin only: that of its least corner.
    bins: Map<(usize, IVec2), Vec<Arc<Entry>>>,
    tier_counts: [u32; TIERS],
}

impl Default for ParryGeometry {
    fn default() -> Self {
        Self {
            entries: Map::new_with_hasher_and_ptr_kind(FxBuildHasher),
            bins: Map::new_with_hasher_and_ptr_kind(FxBuildHasher),
            tier_counts: [0; _],
        }
    }
}

impl fmt::Debug for ParryGeometry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ParryGeometry").field("solids", &self.entries.size()).finish()
    }
}

fn home_of(bounds: Bounds) -> (usize, IVec2) {
    let size = bounds.size().xz().max_element();
    let tier = (0..TIERS).find(|tier| size <= bin_size(*tier)).unwrap_or(TIERS - 1);
    (tier, if tier == TIERS - 1 { IVec2::ZERO } else { bin_of(bounds.min.xz(), tier) })
}

fn bin_of(position: glam::Vec2, tier: usize) -> IVec2 {
    (position / bin_size(tier)).floor().as_ivec2()
}

impl ParryGeometry {
    /// Adds a solid, or replaces the one with this id, and returns its box. A solid that is
    /// refused changes nothing.
    pub fn insert(&mut self, id: ColliderId, solid: Solid) -> Result<Bounds, InputError> {
        let entry = Arc::new(Entry::new(id, solid, self.entries.get(&id).map(|old| &**old))?);
        self.remove(id);
        let (home, bounds) = (home_of(entry.bounds), entry.bounds);
        self.tier_counts[home.0] += 1;
        match self.bins.get_mut(&home) {
            Some(bin) => bin.push(entry.clone()),
            None => self.bins.insert_mut(home, vec![entry.clone()]),
        }
        self.entries.insert_mut(id, entry);
        Ok(bounds)
    }

    /// Removes a solid, and returns the box that it had.
    pub fn remove(&mut self, id: ColliderId) -> Option<Bounds> {
        let bounds = self.bounds(id)?;
        let home = home_of(bounds);
        self.entries.remove_mut(&id);
        self.tier_counts[home.0] -= 1;
        let bin = self.bins.get_mut(&home)?;
        bin.retain(|entry| entry.id != id);
        if bin.is_empty() {
            self.bins.remove_mut(&home);
        }
        Some(bounds)
    }

    /// The box of the solid with this id.
    pub fn bounds(&self, id: ColliderId) -> Option<Bounds> {
        self.entries.get(&id).map(|entry| entry.bounds)
    }

    pub(crate) fn pieces(&self, within: Bounds) -> Vec<Piece<'_>> {
        let mut pieces = Vec::new();
        self.visit_near(within, |entry| entry.gather(within, &mut pieces));
        pieces
    }

    /// Visits each solid that may reach into a box.
    #[inline]
    fn visit_near<'g>(&'g self, within: Bounds, mut visit: impl FnMut(&'g Entry)) {
        for tier in (0..TIERS).filter(|tier| self.tier_counts[*tier] > 0) {
            let loose = within.grown(0.02);
            let (min, max) = match tier == TIERS - 1 {
                true => (IVec2::ZERO, IVec2::ZERO),
                false => {
                    (bin_of(loose.min.xz() - bin_size(tier), tier), bin_of(loose.max.xz(), tier))
                }
            };
            let mut gather = |bin: &'_ IVec2| {
                self.bins.get(&(tier, *bin)).into_iter().flatten().for_each(|entry| visit(entry));
            };
            if (max.as_dvec2() - min.as_dvec2() + 1.0).element_product()
                > self.bins.size().max(9) as f64
            {
                self.bins.keys().filter(|key| key.0 == tier).for_each(|key| gather(&key.1));
            } else {
                (min.y..=max.y)
                    .for_each(|z| (min.x..=max.x).for_each(|x| gather(&IVec2::new(x, z))));
            }
        }
    }
}

impl Geometry for ParryGeometry {
    fn cast_down(&self, ray: &DownRay, surfaces: &mut Vec<Surface>) {
        surfaces.extend(
            self.pieces(ray.bounds()).iter().filter_map(|piece| piece.surface_at(ray.position)),
        );
    }

    fn obstruction(&self, probe: &BodyProbe) -> Option<ColliderId> {
        self.obstruction_except(probe, &[])
    }

    fn obstruction_except(&self, probe: &BodyProbe, ignored: &[ColliderId]) -> Option<ColliderId> {
        self.pieces(probe.bounds())
            .iter()
            .find(|piece| !ignored.contains(&piece.owner.id) && piece.overlaps(probe))
            .map(|piece| piece.owner.id)
    }

    fn extents(&self) -> Vec<Bounds> {
        self.entries
            .values()
            .filter(|entry| entry.solid.walkable)
            .map(|entry| entry.bounds)
            .collect()
    }

    fn fingerprint(&self, bounds: Bounds) -> Option<u64> {
        // A sum, so that neither the order nor the ids count.
        let mut sum = 0_u64;
        self.visit_near(bounds, |entry| {
            if entry.bounds.intersects(bounds) {
                sum = sum.wrapping_add(entry.fingerprint());
            }
        });
        Some(sum)
    }

    fn narrowed(&self, neighborhood: &Neighborhood) -> Option<Box<dyn Geometry + '_>> {
        Some(Box::new(Narrowed::new(self, *neighborhood)))
    }
}
