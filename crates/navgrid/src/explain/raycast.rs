//! Asks the level itself, and not its cells: for picking, and for stepping off the grid.

use glam::{DVec3, Vec3, Vec3Swizzles};

use crate::{
    graph::view::GraphView,
    lattice::{
        bounds::Bounds,
        coords::{column_at, tile_of},
    },
    query::view::GridView,
    scan::{
        clearance::Body,
        geometry::{BodyProbe, DownRay, Surface},
        raster::tidy,
    },
};

/// Metres beyond the walkable floors within which walls and roofs are looked for.
const MARGIN: f32 = 32.0;
const MOST_PIECES: f32 = 16_384.0;

impl GraphView<'_> {
    pub fn raycast(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let (from, to) = clip(from, to, GridView::of(*self).bounds()?.grown(MARGIN))?;
        // Short pieces, since a geometry looks at everything within a probe's box.
        let length = if self.grid.geometry.is_some() { 2.0 } else { self.cell_size / 4.0 };
        let count = (from.distance(to) / length).ceil().clamp(1.0, MOST_PIECES);
        let mut pieces = (0..count as u32)
            .map(|nth| [nth, nth + 1].map(|end| from.lerp(to, end as f32 / count)));
        let [mut near, mut far] = pieces.find(|[near, far]| self.is_cut(*near, *far))?;
        for _ in 0..12 {
            let middle = near.midpoint(far);
            *if self.is_cut(near, middle) { &mut far } else { &mut near } = middle;
        }
        Some(near)
    }

    pub fn surface_near(&self, point: Vec3) -> Option<f32> {
        let body = self.profile();
        let surfaces = if point.is_finite() { self.surfaces_at(point) } else { Vec::new() };
        let is_ground = |surface: &&Surface| {
            surface.walkable
                && surface.normal.y >= libm::cosf(body.slope.to_radians())
                && (surface.height - point.y).abs() <= body.step + 1e-3
        };
        surfaces.iter().filter(is_ground).map(|surface| surface.height).reduce(f32::max)
    }

    pub fn is_way_clear(&self, from: Vec3, to: Vec3) -> bool {
        let probe = Body::of(self.profile()).moving.across(&[from, to]);
        (from + to).is_finite()
            && self
                .grid
                .geometry
                .as_ref()
                .is_none_or(|geometry| geometry.obstruction(&probe).is_none())
    }

    fn is_cut(&self, from: Vec3, to: Vec3) -> bool {
        if self.grid.gates.meets_any(from, to) {
            return true;
        }
        match &self.grid.geometry {
            Some(geometry) => geometry.obstruction(&BodyProbe::line(from, to)).is_some(),
            None => self
                .surfaces_at(from.midpoint(to))
                .iter()
                .any(|floor| (from.y - floor.height) * (to.y - floor.height) <= 0.0),
        }
    }

    /// Every surface above and below a point, in no order.
    pub(super) fn surfaces_at(&self, point: Vec3) -> Vec<Surface> {
        let mut surfaces = Vec::new();
        let column = column_at(point.xz(), self.cell_size);
        if let Some(geometry) = &self.grid.geometry {
            geometry.cast_down(&DownRay::new(point.xz()), &mut surfaces);
        } else if let Some(floors) = self.grid.floors.get(tile_of(column)) {
            surfaces.extend(
                floors.column(column).map(|node| Surface::new(floors.heights.get(node), Vec3::Y)),
            );
        }
        surfaces.retain_mut(|surface| tidy(surface, self.grid.settings.two_sided));
        surfaces
    }
}

/// The part of a line that lies in a box.
fn clip(from: Vec3, to: Vec3, bounds: Bounds) -> Option<(Vec3, Vec3)> {
    let (start, span) = (from.as_dvec3(), to.as_dvec3() - from.as_dvec3());
    let shares = |corner: Vec3| {
        (corner.as_dvec3() - start)
            / DVec3::select(span.cmpeq(DVec3::ZERO), DVec3::splat(1e-30), span)
    };
    let (low, high) = (shares(bounds.min), shares(bounds.max));
    let (enter, leave) =
        (low.min(high).max_element().max(0.0), low.max(high).min_element().min(1.0));
    let at = |share: f64| (start + span * share).as_vec3();
    (span.is_finite() && enter <= leave).then(|| (at(enter), at(leave)))
}
