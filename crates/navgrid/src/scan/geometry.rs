//! The seam between the scan and a physics engine.

use glam::{IVec2, Vec2, Vec3};

use super::raster::Raster;
use crate::{
    lattice::{bounds::Bounds, coords::center_of, rect::CellRect},
    setters,
    settings::area::Area,
};

/// The level as the scan sees it. Implement this to scan another physics engine's world.
///
/// Answers must not depend on what was asked before, and must come from a fixed state of the
/// world: the grid keeps its geometry, to snap points and to explain refusals.
pub trait Geometry: Send + Sync {
    /// Adds every surface on the vertical line to `surfaces`, in any order.
    ///
    /// A solid gives one surface, its top. A triangle gives one whichever way it faces. A line
    /// exactly on an edge must hit. Surfaces outside the ray's heights may be left out.
    fn cast_down(&self, ray: &DownRay, surfaces: &mut Vec<Surface>);

    /// Any collider that overlaps the probe.
    fn obstruction(&self, probe: &BodyProbe) -> Option<ColliderId>;

    /// Any collider that overlaps the probe, other than the `ignored`. An agent that something has
    /// landed on finds its way out with this. Override it, or the agent cannot see a wall that an
    /// ignored collider overlaps.
    fn obstruction_except(&self, probe: &BodyProbe, ignored: &[ColliderId]) -> Option<ColliderId> {
        self.obstruction(probe).filter(|collider| !ignored.contains(collider))
    }

    /// True only if no collider overlaps the probe, which may be several cells wide and reach past
    /// a [`Neighborhood`]'s `reach`. A quick answer of false is always right. The scan asks this of
    /// whole patches of ground, to spare itself an [`obstruction`](Self::obstruction) for each cell.
    fn is_surely_clear(&self, _probe: &BodyProbe) -> bool {
        false
    }

    /// A share of the way from one ray to another, short of which no ray meets a walkable surface whose
    /// normal `is_ground`. Their heights change evenly on the way. A quick answer of zero is always
    /// right. The scan asks this beyond ledges, to spare itself a row of rays.
    fn bare_share(&self, _ends: &[DownRay; 2], _is_ground: &dyn Fn(Vec3) -> bool) -> f32 {
        0.0
    }

    /// Adds a line along the top of each piece of ground that is narrower than `width`, such as a
    /// plank. The scan asks this of a [`narrowed`](Self::narrowed) geometry, if there is one.
    /// Without it, a deck is missed where three or more rays in a row fall into its cracks.
    /// A triangle may be left out if `is_ground` refuses its normal.
    fn slats(&self, _width: f32, _is_ground: &dyn Fn(Vec3) -> bool, _lines: &mut Vec<[Vec3; 2]>) {}

    /// Boxes that together hold all the ground, for a caller that picks the area to scan.
    fn extents(&self) -> Vec<Bounds> {
        Vec::new()
    }

    /// A number that changes whenever any answer within this box does, and is otherwise the same on
    /// every run. A [saved grid](crate::SavedGrid) spares the scan only where that is so.
    fn fingerprint(&self, _bounds: Bounds) -> Option<u64> {
        None
    }

    /// A form of this geometry that is faster for many questions within one neighbourhood.
    fn narrowed(&self, _neighborhood: &Neighborhood) -> Option<Box<dyn Geometry + '_>> {
        None
    }

    /// Casts all the rays of a lattice, adding each surface with its ray's index to `hits`.
    /// Override it to visit each shape's own columns.
    fn cast_lattice(&self, lattice: &RayLattice, hits: &mut Vec<(u32, Surface)>) {
        let mut surfaces = Vec::new();
        for (index, position) in lattice.rays_over(Bounds::EVERYWHERE) {
            self.cast_down(&DownRay::new(position), &mut surfaces);
            hits.extend(surfaces.drain(..).map(|surface| (index, surface)));
        }
    }

    /// Gives the hits of [`cast_lattice`](Self::cast_lattice) to a raster. Override it instead of
    /// that to add flat faces whole, which is quicker still.
    fn rasterize(&self, raster: &mut Raster) {
        let mut hits = Vec::new();
        self.cast_lattice(&raster.lattice(), &mut hits);
        hits.into_iter().for_each(|(ray, surface)| raster.add_hit(ray, surface));
    }
}

/// Names a collider to its owner. The grid only hands it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderId(pub u64);

/// A vertical line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DownRay {
    /// Its x and z.
    pub position: Vec2,
    /// The greatest height of interest.
    pub top: f32,
    /// The least height of interest.
    pub bottom: f32,
}

impl DownRay {
    /// The whole line through (x, z).
    pub fn new(position: Vec2) -> Self {
        Self { position, top: f32::MAX, bottom: f32::MIN }
    }

    /// The part of the line that is of interest.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let Vec2 { x, y: z } = self.position;
        Bounds::new(Vec3::new(x, self.bottom, z), Vec3::new(x, self.top, z))
    }
}

/// Where a [`DownRay`] meets a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// The height of the hit.
    pub height: f32,
    /// The height at which the ray leaves the solid. For a triangle, the same as `height`.
    pub underside: f32,
    /// The outward unit normal. It points down for the back of a triangle.
    pub normal: Vec3,
    /// What was hit.
    pub collider: ColliderId,
    /// The kind of ground.
    pub area: Area,
    /// Where surfaces lie flush, the area with the highest priority counts. Among equals a named
    /// area beats plain ground, and then the smallest patch wins.
    pub priority: i16,
    /// The square metres that its collider covers, roughly.
    pub patch_size: f32,
    /// False for the top of an obstacle, on which nobody may stand.
    pub walkable: bool,
}

impl Surface {
    /// A thin, walkable surface of plain ground.
    pub fn new(height: f32, normal: Vec3) -> Self {
        Self {
            height,
            underside: height,
            normal,
            collider: ColliderId::default(),
            area: Area::PLAIN,
            priority: 0,
            patch_size: 0.0,
            walkable: true,
        }
    }

    setters! {
        with_underside(underside: f32),
        with_collider(collider: ColliderId),
        with_area(area: Area),
        with_priority(priority: i16),
        with_patch_size(patch_size: f32),
        with_walkable(walkable: bool),
    }
}

/// The space that an upright body takes, standing or moving between a few nearby points.
///
/// It is convex: the hull of a vertical axis above each of [`feet`](Self::feet), widened by
/// `radius`. [`support`](Self::support) describes it exactly and [`bounds`](Self::bounds) loosely.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyProbe {
    pub(crate) feet: [Vec3; 4],
    pub(crate) count: usize,
    /// The height of the axis' lower end above the feet.
    pub bottom: f32,
    /// The height of the axis' upper end above the feet.
    pub top: f32,
    /// How far the body reaches from the axis.
    pub radius: f32,
    /// True for a cylinder, which is widened only sideways. False for a capsule.
    pub flat_ended: bool,
}

impl BodyProbe {
    /// A capsule that stands at `feet`.
    pub fn capsule(feet: Vec3, bottom: f32, top: f32, radius: f32) -> Self {
        Self { feet: [feet; 4], count: 1, bottom, top, radius, flat_ended: false }
    }

    pub(crate) fn cylinder(feet: Vec3, bottom: f32, top: f32, radius: f32) -> Self {
        Self { flat_ended: true, ..Self::capsule(feet, bottom, top, radius) }
    }

    /// A line of sight.
    pub(crate) fn line(from: Vec3, to: Vec3) -> Self {
        Self::capsule(from, 0.0, 0.0, 1e-3).across(&[from, to])
    }

    /// The same body, swept between these points. It stays as it is unless there are one to four.
    #[must_use]
    pub fn across(mut self, feet: &[Vec3]) -> Self {
        let Some(own) = self.feet.get_mut(..feet.len()).filter(|own| !own.is_empty()) else {
            return self;
        };
        own.copy_from_slice(feet);
        self.count = feet.len();
        self
    }

    /// The points between which the body moves: at least one.
    #[inline]
    pub fn feet(&self) -> &[Vec3] {
        &self.feet[..self.count]
    }

    /// The probe's furthest point in `direction`, measured from the first of its feet.
    #[inline]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let mut furthest = Vec3::ZERO;
        for foot in &self.feet()[1..] {
            let offset = *foot - self.feet[0];
            if offset.dot(direction) > furthest.dot(direction) {
                furthest = offset;
            }
        }
        let lift = if direction.y > 0.0 { self.top } else { self.bottom };
        let outward = if self.flat_ended { direction.with_y(0.0) } else { direction };
        furthest + Vec3::Y * lift + outward.normalize_or_zero() * self.radius
    }

    /// How far the probe reaches against and along a unit vector, from the first of its feet.
    #[inline]
    pub fn extent_along(&self, normal: Vec3) -> [f32; 2] {
        let (mut least, mut most) = (0.0_f32, 0.0_f32);
        for foot in &self.feet()[1..] {
            let along = (*foot - self.feet[0]).dot(normal);
            (least, most) = (
                if along < least { along } else { least },
                if along > most { along } else { most },
            );
        }
        let (low, high) =
            if normal.y > 0.0 { (self.bottom, self.top) } else { (self.top, self.bottom) };
        let out =
            if self.flat_ended { self.radius * normal.with_y(0.0).length() } else { self.radius };
        [least + low * normal.y - out, most + high * normal.y + out]
    }

    /// The smallest box that holds the probe.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let (mut min, mut max) = (self.feet[0], self.feet[0]);
        for foot in &self.feet()[1..] {
            (min, max) = (min.min(*foot), max.max(*foot));
        }
        let cap = if self.flat_ended { 0.0 } else { self.radius };
        Bounds::new(
            min + Vec3::new(-self.radius, self.bottom - cap, -self.radius),
            max + Vec3::new(self.radius, self.top + cap, self.radius),
        )
    }
}

/// The part of the world that one piece of a scan asks about.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighborhood {
    /// Holds every ray, and the middle of every probe.
    pub bounds: Bounds,
    /// No probe reaches further sideways from its middle.
    pub reach: f32,
}

/// Vertical rays through the centres of a rectangle of cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayLattice {
    pub(crate) cells: CellRect,
    pub(crate) cell_size: f32,
}

impl RayLattice {
    /// The index and the (x, z) of each ray that passes through `bounds` or very near it.
    #[inline]
    pub fn rays_over(&self, bounds: Bounds) -> impl Iterator<Item = (u32, Vec2)> + use<> {
        let Self { cells, cell_size } = *self;
        CellRect::centered_in(bounds.grown(self.slack()), cell_size)
            .intersection(cells)
            .cells()
            .map(move |cell: IVec2| (cells.index(cell) as u32, center_of(cell, cell_size)))
    }

    #[inline]
    pub(super) fn slack(&self) -> f32 {
        1e-3 + self.cells.min.abs().max_element() as f32 * self.cell_size * 2e-7
    }
}
