//! An upright box at any angle: a door's leaf, or its doorway.

use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::{
    bounds::Bounds,
    stretch::{NO_STRETCH, in_box, in_disc},
};
use crate::{error::InputError, setters, trig};

/// An upright box that may be turned about the Y axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Panel {
    /// Its middle.
    pub center: Vec3,
    /// Its full size along its own axes, each from 0 to 256 m.
    pub size: Vec3,
    /// Its turn about the Y axis, in radians.
    pub yaw: f32,
}

/// The sides of the convex hull of some points, by Andrew's monotone chain.
fn hull_sides(mut points: Vec<Vec2>) -> Vec<[Vec2; 2]> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut sides = Vec::new();
    for _ in 0..2 {
        let mut chain: Vec<Vec2> = Vec::new();
        for &point in &points {
            while matches!(chain[..], [.., a, b] if (b - a).perp_dot(point - b) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        sides.extend(chain.array_windows());
        points.reverse();
    }
    sides
}

impl Panel {
    pub(crate) const MAX_SIZE: f32 = 256.0;

    /// A box along the world's axes.
    pub fn new(center: Vec3, size: Vec3) -> Self {
        Self { center, size, yaw: 0.0 }
    }

    setters! { with_yaw(yaw: f32) }

    /// The tightest panel that holds all the points, if there are any. Its x is its longer side.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let points: Vec<Vec3> = points.into_iter().collect();
        let bounds = Bounds::of_points(points.iter().copied())?;
        let middle = bounds.center();
        let sides = hull_sides(points.iter().map(|point| (*point - middle).xz()).collect());
        // The tightest rectangle has a side along one of the hull's.
        let fitted = sides.iter().filter_map(|[a, b]| (*b - *a).try_normalize()).map(|along| {
            let local = sides.iter().map(|[a, _]| Vec2::new(along.dot(*a), along.perp_dot(*a)));
            let min = local.clone().fold(Vec2::MAX, Vec2::min);
            let max = local.fold(Vec2::MIN, Vec2::max);
            let (offset, size) = (along.rotate(min.midpoint(max)), max - min);
            let (along, size) =
                if size.x < size.y { (along.perp(), size.yx()) } else { (along, size) };
            Self {
                center: middle + Vec3::new(offset.x, 0.0, offset.y),
                size: Vec3::new(size.x, bounds.size().y, size.y),
                yaw: -trig::angle_of(along),
            }
        });
        let girth = |panel: &Self| panel.size.x + panel.size.z;
        let tightest = fitted.min_by(|a, b| girth(a).total_cmp(&girth(b)));
        Some(tightest.unwrap_or(Self::new(middle, bounds.size())))
    }

    /// Its eight corners.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|corner| {
            let signs = [1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 });
            let local = Vec3::from(signs) * self.size;
            let flat = trig::unit_at(-self.yaw).rotate(local.xz());
            self.center + Vec3::new(flat.x, local.y, flat.y)
        })
    }

    /// The smallest box along the world's axes that holds it.
    pub fn bounds(&self) -> Bounds {
        let (turn, size) = (trig::unit_at(self.yaw).abs(), self.size.xz());
        let size = Vec3::new(size.dot(turn), self.size.y, size.dot(turn.yx()));
        Bounds::around(self.center, size / 2.0)
    }

    pub(crate) fn validate(&self) -> Result<(), InputError> {
        InputError::check_point("center", self.center)?;
        InputError::check_range("yaw", self.yaw, -1e9, 1e9)?;
        (self.size.to_array().into_iter())
            .try_for_each(|side| InputError::check_range("size", side, 0.0, Self::MAX_SIZE))
    }

    /// A point in its own frame.
    pub(crate) fn local(&self, point: Vec3) -> Vec3 {
        let flat = trig::unit_at(self.yaw).rotate((point - self.center).xz());
        Vec3::new(flat.x, point.y - self.center.y, flat.y)
    }

    /// The way to a point from the nearest point of the panel, seen from above.
    pub(crate) fn way_to(&self, point: Vec3) -> Vec2 {
        let (local, half) = (self.local(point).xz(), self.size.xz() / 2.0);
        trig::unit_at(-self.yaw).rotate(local - local.clamp(-half, half))
    }

    /// Whether it reaches between two heights.
    pub(crate) fn is_between(&self, bottom: f32, top: f32) -> bool {
        self.center.y + self.size.y / 2.0 > bottom && self.center.y - self.size.y / 2.0 < top
    }

    /// The first and the last share of a line that are within `margin` of it, seen from above.
    pub(crate) fn stretch_near(&self, from: Vec3, to: Vec3, margin: f32) -> Option<[f32; 2]> {
        let (start, half) = (self.local(from).xz(), self.size.xz() / 2.0);
        let way = self.local(to).xz() - start;
        if way == Vec2::ZERO {
            return (self.way_to(from).length() <= margin).then_some([0.0, 1.0]);
        }
        let boxes =
            Vec2::AXES.map(|axis| half + axis * margin).map(|half| in_box(start, way, -half, half));
        let discs = [half, -half, half.with_x(-half.x), half.with_y(-half.y)]
            .map(|corner| in_disc(start, way, corner, margin));
        let parts = boxes.into_iter().chain(discs).filter(|part| part[0] <= part[1]);
        let [first, last] =
            parts.fold(NO_STRETCH, |all, part| [all[0].min(part[0]), all[1].max(part[1])]);
        (first <= 1.0 && last >= 0.0).then_some([first.max(0.0), last.min(1.0)])
    }

    /// Whether two panels come within `margin` of one another, seen from above.
    pub(crate) fn is_near(&self, other: &Self, margin: f32) -> bool {
        let corners = other.corners();
        let sides = [[0, 1], [1, 5], [5, 4], [4, 0]].map(|side| side.map(|nth| corners[nth]));
        other.way_to(self.center) == Vec2::ZERO
            || sides.iter().any(|[from, to]| self.stretch_near(*from, *to, margin).is_some())
    }

    /// The same panel, grown along its own axes to hold some points.
    pub(crate) fn holding(&self, points: impl IntoIterator<Item = Vec3>) -> Self {
        let own = Bounds::around(Vec3::ZERO, self.size / 2.0);
        let all = Bounds::of_points(points.into_iter().map(|point| self.local(point)))
            .map_or(own, |bounds| bounds.union(own));
        let shift = trig::unit_at(-self.yaw).rotate(all.center().xz());
        let center = self.center + Vec3::new(shift.x, all.center().y, shift.y);
        Self { center, size: all.size(), yaw: self.yaw }
    }

    /// The indices of its longer level axis, and of its shorter.
    pub(crate) fn axes(&self) -> [usize; 2] {
        if self.size.x >= self.size.z { [0, 2] } else { [2, 0] }
    }

    pub(crate) fn meets_line(&self, from: Vec3, to: Vec3) -> bool {
        Bounds::around(Vec3::ZERO, self.size / 2.0).meets_line(self.local(from), self.local(to))
    }

    /// Whether a line runs through it, from outside to outside.
    pub(crate) fn is_across(&self, from: Vec3, to: Vec3) -> bool {
        self.meets_line(from, to) && !self.meets_line(from, from) && !self.meets_line(to, to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::assert_near;

    #[test]
    fn a_panel_is_found_again_from_its_corners() {
        for yaw in [0.0, 0.3, 1.0, 2.5, -0.8] {
            let panel =
                Panel::new(Vec3::new(40.0, 1.0, -7.0), Vec3::new(0.1, 2.0, 1.2)).with_yaw(yaw);
            let found = Panel::around(panel.corners()).unwrap();
            assert!(found.size.abs_diff_eq(Vec3::new(1.2, 2.0, 0.1), 1e-3), "{found:?}");
            assert!(panel.corners().iter().all(|corner| found.way_to(*corner).length() < 1e-3));
        }
        assert_eq!(Panel::around([]), None);
        assert_eq!(Panel::around([Vec3::X; 3]), Some(Panel::new(Vec3::X, Vec3::ZERO)));
    }

    #[test]
    fn the_margin_is_round_at_the_corners() {
        let panel = Panel::new(Vec3::ZERO, Vec3::new(2.0, 2.0, 0.2));
        let near =
            |x: f32| panel.stretch_near(Vec3::new(x, 0.0, -1.0), Vec3::new(x, 0.0, 1.0), 0.5);
        assert_near(near(0.0).unwrap()[0], 0.2);
        assert_near(near(1.3).unwrap()[1], 0.75);
        assert_eq!(near(1.51), None);
    }
}
