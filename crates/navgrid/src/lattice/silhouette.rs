//! Boxes as seen from above, in forms that rule most places out in a few instructions.
#![expect(clippy::disallowed_types, reason = "each lane alone gives the same bits on any machine")]

use glam::{UVec2, Vec2, Vec3Swizzles, Vec4, Vec4Swizzles};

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
    fn a_box_with_no_size_or_no_end_is_met() {
        let point = Bounds::around(Vec3::ONE, Vec3::ZERO);
        for bounds in [point, Bounds::EVERYWHERE] {
            assert!(Silhouette::of([bounds].into_iter()).may_meet(&point.grown(0.5)));
        }
    }
}
