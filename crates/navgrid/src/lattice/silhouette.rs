//! Boxes as seen from above, in forms that rule most places out in a few instructions.
#![expect(clippy::disallowed_types, reason = "each lane alone gives the same bits on any machine")]

use glam::{UVec2, Vec2, Vec3Swizzles, Vec4, Vec4Swizzles};
use smallvec::SmallVec;

use super::bounds::Bounds;

const SIDE: u32 = u64::BITS;

/// One box: its least x and z, and its greatest, negated.
#[derive(Clone, Copy, Debug)]
pub struct Footprint(Vec4);

impl Footprint {
    #[inline]
    pub fn of(Bounds { min, max }: &Bounds) -> Self {
        Self(Vec4::new(min.x, min.z, -max.x, -max.z))
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0.cmple(-other.0.zwxy()).all()
    }

    #[inline]
    pub fn grown(self, metres: f32) -> Self {
        Self(self.0 - metres)
    }
}

/// A few, for the legs of one path to be held against.
#[derive(Debug, Default)]
pub struct Footprints(SmallVec<[Footprint; 64]>);

impl Footprints {
    #[inline]
    pub fn add(&mut self, footprint: Footprint) {
        self.0.push(footprint);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a line meets any.
    #[inline]
    pub fn lie_across(&self, [start, end]: [Vec2; 2]) -> bool {
        let (min, max, across) = (start.min(end), start.max(end), (end - start).perp());
        let around = Footprint(Vec4::new(min.x, min.y, -max.x, -max.y));
        self.0.iter().filter(|footprint| footprint.meets(around)).any(|footprint| {
            // Cut to the line's own box, so that a box with no end does not overflow.
            let shared = footprint.0.max(around.0);
            let (min, max) = (shared.xy() - start, -shared.zw() - start);
            across.dot(min + max).abs() <= across.abs().dot(max - min)
        })
    }
}

/// A coarse picture of many.
#[derive(Clone, Debug)]
pub struct Silhouette {
    corner: Vec2,
    pixels_a_metre: Vec2,
    rows: [u64; SIDE as usize],
}

impl Default for Silhouette {
    fn default() -> Self {
        Self::of(std::iter::empty())
    }
}

impl Silhouette {
    pub fn of(boxes: impl Iterator<Item = Bounds> + Clone) -> Self {
        let all = boxes.clone().reduce(Bounds::union).unwrap_or(Bounds::EVERYWHERE);
        // The outermost pixels stand for all that lies beyond, so the boxes keep clear of them.
        let pixels_a_metre = (SIDE - 4) as f32 / all.size().xz();
        let corner = all.min.xz() - 2.0 / pixels_a_metre;
        let mut picture = Self { corner, pixels_a_metre, rows: [0; _] };
        for bounds in boxes {
            let (mask, rows) = picture.pixels(&bounds);
            picture.rows[rows].iter_mut().for_each(|row| *row |= mask);
        }
        picture
    }

    /// False only if `bounds` meets none of the boxes.
    #[inline]
    pub fn may_meet(&self, bounds: &Bounds) -> bool {
        let (mask, rows) = self.pixels(bounds);
        self.rows[rows].iter().any(|row| row & mask != 0)
    }

    #[inline]
    fn pixels(&self, bounds: &Bounds) -> (u64, std::ops::Range<usize>) {
        let pixel = |point: Vec2| {
            ((point - self.corner) * self.pixels_a_metre).as_uvec2().min(UVec2::splat(SIDE - 1))
        };
        let (a, b) = (pixel(bounds.min.xz()), pixel(bounds.max.xz()));
        let (min, max) = (a.min(b), a.max(b));
        (u64::MAX << min.x & u64::MAX >> (SIDE - 1 - max.x), min.y as usize..max.y as usize + 1)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn no_box_is_missed_and_most_other_places_are_ruled_out() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut any =
            || Bounds::around(Vec3::new(random.f32(), 0.0, random.f32()) * 200.0, Vec3::ONE);
        let (boxes, places): (Vec<_>, Vec<_>) =
            ((0..50).map(|_| any()).collect(), (0..5000).map(|_| any()).collect());
        let picture = Silhouette::of(boxes.iter().copied());
        let meets = |place: &&Bounds| boxes.iter().any(|bounds| bounds.intersects(**place));
        assert!(places.iter().filter(meets).all(|place| picture.may_meet(place)));
        assert!(places.iter().filter(|place| picture.may_meet(place)).count() < 500);
    }

    #[test]
    fn a_line_meets_a_box_just_when_a_point_of_it_is_inside() {
        let (mut random, mut met) = (fastrand::Rng::with_seed(3), 0);
        let mut any = || Vec3::new(random.i8(-9..9).into(), 0.0, random.i8(-9..9).into());
        for _ in 0..2000 {
            let (start, end, bounds) = (any(), any(), Bounds::around(any(), Vec3::splat(2.3)));
            let has_point = |bounds: Bounds| {
                (0..=500).any(|step| bounds.contains(start.lerp(end, step as f32 / 500.0)))
            };
            let [meets, meets_all] = [bounds, Bounds::EVERYWHERE].map(|bounds| {
                let mut boxes = Footprints::default();
                boxes.add(Footprint::of(&bounds).grown(0.1));
                boxes.lie_across([start.xz(), end.xz()])
            });
            assert!(if meets { has_point(bounds.grown(0.15)) } else { !has_point(bounds) });
            assert!(meets_all);
            met += u32::from(meets);
        }
        assert!((300..1700).contains(&met), "{met}");
    }

    #[test]
    fn a_box_with_no_size_or_no_end_is_met() {
        let point = Bounds::around(Vec3::ONE, Vec3::ZERO);
        for bounds in [point, Bounds::EVERYWHERE] {
            assert!(Silhouette::of([bounds].into_iter()).may_meet(&point.grown(0.5)));
        }
    }
}
