//! Tests one way through the air against the real shapes.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{
    arc::{LinkArc, LinkKind, Pace},
    chasm::Chasm,
    geometry::{BodyProbe, Geometry},
    surroundings::Spot,
};
use crate::settings::profile::Profile;

/// Metres that a body rises above the ledge or the wall that it clears.
const HOP: f32 = 0.3;
/// The most metres of a line that are tested at once, since a geometry looks at all within its box.
const PIECE: f32 = 1.5;

/// Two floors that a body might get between, as far as the floors alone show.
#[derive(Clone, Copy, Debug)]
pub struct Leap {
    pub from: Spot,
    pub to: Spot,
    pub heading: Vec2,
    /// The last floor before the edge, and the first after it.
    pub banks: [Vec3; 2],
}

/// A way for one body at a time.
#[derive(Clone, Copy, Debug)]
pub struct Lane {
    pub arc: LinkArc,
    pub kind: LinkKind,
    /// How it is crossed the other way, if it can be.
    pub back: Option<LinkKind>,
}

impl Lane {
    /// What leaving the ground costs, in metres of walking.
    pub const EFFORT: f32 = 1.0;
}

/// Whether nothing lies between two heights, on the way from over one point to over another.
pub fn is_clear_at(geometry: &dyn Geometry, [from, to]: [Vec3; 2], heights: Range<f32>) -> bool {
    let count = (from.xz().distance(to.xz()) / PIECE).ceil().max(1.0);
    let point = |nth: u32| from.lerp(to, nth as f32 / count).with_y(heights.start);
    let sheet = |nth: u32| BodyProbe {
        top: heights.end - heights.start,
        ..BodyProbe::line(point(nth), point(nth + 1))
    };
    (0..count as u32).all(|nth| geometry.obstruction(&sheet(nth)).is_none())
}

/// Whether a reach covers a gap, which was measured roughly and perhaps a little askew.
pub fn covers(reach: f32, gap: f32) -> bool {
    gap <= 1.02 * reach + 0.02
}

impl Leap {
    /// A height within the body's climb at which nothing stands between the ends, if there is one.
    pub fn opening(&self, geometry: &dyn Geometry, body: &Profile, cell_size: f32) -> Option<f32> {
        let ends = [self.from, self.to].map(|end| end.feet(cell_size));
        let (top, most) = (ends[0].y.max(ends[1].y) + 0.01, body.climb.max(body.step));
        // The highest may lie in a ceiling. An opening that the body fits cannot lie between two.
        let lower = (most / body.height).min(16.0) as u32;
        let mut heights =
            (0..=lower).rev().map(|nth| (most - nth as f32 * body.height).max(body.step));
        heights.find(|height| is_clear_at(geometry, ends, top + height..top + height))
    }

    /// `open` is its [opening](Self::opening).
    pub fn lane(
        &self,
        geometry: &dyn Geometry,
        body: &Profile,
        cell_size: f32,
        open: f32,
    ) -> Option<Lane> {
        let ends @ [from, to] = [self.from, self.to].map(|end| end.feet(cell_size));
        let (top, fall) = (from.y.max(to.y), from.y - to.y);
        if !(-body.step..=body.deepest_fall() + 0.01).contains(&fall) {
            return None;
        }
        let wall = wall_between(geometry, ends, open);
        let is_wall = wall > body.step + 0.02;
        let is_level = fall.abs() <= body.step;
        let mut gap = Chasm::between(geometry, body, cell_size, self.banks);
        let is_gap = match is_level {
            true => gap.passes(|metres| metres > cell_size / 2.0),
            // The face of a cliff may lean. Each floor is a radius from its edge, which mostly settles it.
            false => {
                self.banks[0].xz().distance(self.banks[1].xz()) - 2.0 * body.radius > body.radius
                    && gap.passes(|metres| metres > body.radius)
            }
        };
        let (kind, paces): (_, &[Pace]) = match (is_wall, is_gap, is_level) {
            (true, _, true) => (LinkKind::Climb, &[Pace::Midway]),
            (true, _, false) => (LinkKind::Drop, &[Pace::Early, Pace::Midway]),
            (false, true, _) => (LinkKind::Jump, &[Pace::Even, Pace::Early]),
            (false, false, false) => (LinkKind::Drop, &[Pace::Early]),
            (false, false, true) => return None,
        };
        // A mesh may have no ground under a wall, and that is no gap.
        let middle = self.banks[0].midpoint(self.banks[1]).with_y(top);
        let mut is_within = |reach| gap.passes(|metres| covers(reach, metres));
        let is_filled = || !is_clear_at(geometry, [middle; 2], top..top + wall + 0.02);
        if is_gap
            && !is_within(body.jump)
            && !(is_wall && is_within(body.widest_leap()) && is_filled())
        {
            return None;
        }
        let hop = match kind {
            LinkKind::Jump => (0.15 * from.xz().distance(to.xz())).clamp(HOP, 1.5),
            _ => HOP,
        };
        let mut arcs = paces.iter().map(|&pace| LinkArc { from, to, apex: top + wall + hop, pace });
        let arc = arcs.find(|arc| arc.obstruction(geometry, body).is_none())?;
        // A floor may bridge a crack, which is no place to land on.
        let plumb = |end: &Vec3| BodyProbe::line(*end + Vec3::Y * 0.02, *end - Vec3::Y * 0.02);
        if ends.iter().any(|end| geometry.obstruction(&plumb(end)).is_none()) {
            return None;
        }
        let back = if kind == LinkKind::Drop { LinkKind::Climb } else { kind };
        let may_return = is_level || fall + if is_wall { wall } else { 0.0 } <= body.climb + 0.02;
        Some(Lane { arc, kind, back: may_return.then_some(back) })
    }
}

/// The height of what stands between two floors, below a height that is clear. 0 if a hop clears it.
fn wall_between(geometry: &dyn Geometry, ends: [Vec3; 2], open: f32) -> f32 {
    let top = ends[0].y.max(ends[1].y) + 0.01;
    let is_clear_from = |height: f32| is_clear_at(geometry, ends, top + height..top + open);
    let (mut blocked, mut clear) = (HOP / 2.0, open);
    if clear <= blocked || is_clear_from(blocked) {
        return 0.0;
    }
    while clear - blocked > 0.05 {
        let middle = blocked.midpoint(clear);
        *if is_clear_from(middle) { &mut clear } else { &mut blocked } = middle;
    }
    clear
}
