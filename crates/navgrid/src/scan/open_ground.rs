//! Finds the patches of ground on which a body fits everywhere, with one probe for each.
//!
//! This only spares the probes of single cells: the result is the same without it.

use glam::Vec3;

use super::{
    clearance::Body,
    filter::SpanFilter,
    geometry::BodyProbe,
    spans::{NO_SPAN, SpanField},
};
use crate::lattice::{
    direction::{EAST, SOUTH},
    rect::CellRect,
};

/// Metres by which a patch's probe is larger than it need be, to outweigh rounding.
const MARGIN: f32 = 2e-3;

/// The spans of a patch, by rows.
type Patch<const SIDE: usize> = [[u32; SIDE]; SIDE];

impl SpanFilter<'_> {
    pub fn find_open_ground(&self, body: &Body, ground: &mut SpanField, window: CellRect) {
        self.try_patches::<5>(body, ground, window);
        self.try_patches::<3>(body, ground, window);
    }

    fn try_patches<const SIDE: usize>(
        &self,
        body: &Body,
        ground: &mut SpanField,
        window: CellRect,
    ) {
        for z in (window.min.y..window.max.y + 1).step_by(SIDE - 1) {
            for x in (window.min.x..window.max.x + 1).step_by(SIDE - 1) {
                for corner in ground.column((x, z).into()) {
                    if !ground.spans[corner].is_in_the_open
                        && let Some(patch) = patch_from::<SIDE>(ground, corner as u32)
                        && self
                            .probe_over(body, ground, &patch)
                            .is_some_and(|probe| self.geometry.is_surely_clear(&probe))
                    {
                        mark(ground, &patch);
                    }
                }
            }
        }
    }

    /// A probe that holds the body wherever it stands or moves on a patch, if that is nearly flat.
    fn probe_over<const SIDE: usize>(
        &self,
        body: &Body,
        ground: &SpanField,
        patch: &Patch<SIDE>,
    ) -> Option<BodyProbe> {
        let feet = |x: usize, z: usize| self.feet(&ground.spans[patch[z][x] as usize]);
        let (first, east, south) = (feet(0, 0), feet(SIDE - 1, 0), feet(0, SIDE - 1));
        let (rise_x, rise_z) =
            ((east.y - first.y) / (SIDE - 1) as f32, (south.y - first.y) / (SIDE - 1) as f32);
        let (mut below, mut above) = (0.0_f32, 0.0_f32);
        for (z, row) in patch.iter().enumerate() {
            for (x, index) in row.iter().enumerate() {
                let off = ground.spans[*index as usize].height
                    - (first.y + rise_x * x as f32 + rise_z * z as f32);
                (below, above) =
                    (if off < below { off } else { below }, if off > above { off } else { above });
            }
        }
        // A quad that is twisted by a whole step has a rule of its own.
        (above - below < self.profile.step / 2.0).then(|| BodyProbe {
            bottom: body.standing.bottom.min(body.moving.bottom) + below - MARGIN,
            top: body.standing.top.max(body.moving.top) + above + MARGIN,
            radius: body.standing.radius.max(body.moving.radius) + MARGIN,
            ..body.standing.across(&[
                first,
                east,
                south,
                east + Vec3::new(0.0, south.y - first.y, south.z - first.z),
            ])
        })
    }
}

/// The patch with this first corner, if all its spans are joined and none is refused.
fn patch_from<const SIDE: usize>(ground: &SpanField, corner: u32) -> Option<Patch<SIDE>> {
    let (mut patch, mut first) = ([[NO_SPAN; SIDE]; SIDE], corner);
    // The spans that the row before leads to.
    let mut expected = [None; SIDE];
    for row in &mut patch {
        let mut index = first;
        for (slot, expected) in row.iter_mut().zip(&mut expected) {
            let span = ground.spans.get(index as usize).filter(|span| span.refusal.is_none())?;
            if expected.replace(span.next[SOUTH]).is_some_and(|expected| expected != index) {
                return None;
            }
            (*slot, index) = (index, span.next[EAST]);
        }
        first = ground.spans[first as usize].next[SOUTH];
    }
    Some(patch)
}

fn mark<const SIDE: usize>(ground: &mut SpanField, patch: &Patch<SIDE>) {
    for (z, row) in patch.iter().enumerate() {
        for (x, index) in row.iter().enumerate() {
            let span = &mut ground.spans[*index as usize];
            span.fits = Some(true);
            span.is_in_the_open |= x.max(z) < SIDE - 1;
        }
    }
}
