//! Moves a spot through tested space, which it can never leave.

use glam::{I64Vec2, IVec2, Vec2, Vec3, Vec3Swizzles};

use crate::{
    GridView,
    grid::{
        lattice::direction_of,
        spot::{ONE, Spot},
    },
};

/// How far a line may stray from tested space and still count as open. Smoothed paths graze
/// corners exactly, so a body that rounding has put a hair off its line needs some slack.
const GRAZE: i64 = ONE as i64 / 16;

/// Equal parts of `delta`, none longer than half a cell along an axis.
fn strides(delta: I64Vec2) -> impl Iterator<Item = IVec2> {
    let count = delta.abs().max_element() / i64::from(ONE / 2) + 1;
    (0..count).map(move |nth| (delta * (nth + 1) / count - delta * nth / count).as_ivec2())
}

impl<'g> GridView<'g> {
    /// The spot that a body at `feet` counts as standing on. Physics may hold it a little off.
    pub(super) fn footing(&self, feet: Vec3) -> Option<Spot<'g>> {
        // A capsule that leaves a step rests on its edge, over the floor below.
        let below = || self.locate_near(feet - Vec3::Y * self.profile().step);
        self.locate_near(feet).or_else(below).map(|(spot, _)| spot).or_else(|| {
            let (body, aside) = (self.profile(), 1.5 * self.cell_size);
            self.snap_within(feet, aside, body.step + body.height / 2.0, body.radius < aside)
        })
    }

    /// The way from a spot to a point, in the units of offsets.
    pub(super) fn delta_to(&self, from: Spot<'g>, point: Vec3) -> I64Vec2 {
        let (column, offset) = self.split(point.xz());
        column.as_i64vec2() * i64::from(ONE) + offset.as_i64vec2() - from.fixed()
    }

    pub(super) fn in_units(&self, metres: Vec2) -> I64Vec2 {
        (metres * (ONE as f32 / self.cell_size)).round().as_i64vec2()
    }

    pub(super) fn in_metres(&self, units: I64Vec2) -> Vec2 {
        units.as_vec2() * (self.cell_size / ONE as f32)
    }

    #[inline]
    fn stride(&self, from: Spot<'g>, by: IVec2) -> Spot<'g> {
        let wanted = from.offset + by;
        let hop = (wanted + ONE / 2).div_euclid(IVec2::splat(ONE));
        let entered = [hop, hop.with_y(0), hop.with_x(0)]
            .into_iter()
            .filter(|hop| *hop != IVec2::ZERO)
            .find_map(|hop| Some((self.graph.try_step(from.place, direction_of(hop))?, hop)));
        let (place, hop) = entered.unwrap_or((from.place, IVec2::ZERO));
        Spot::nearest(place, wanted - hop * ONE)
    }

    /// Moves by `delta`, sliding along whatever is in the way.
    pub(super) fn slide(&self, from: Spot<'g>, delta: I64Vec2) -> Spot<'g> {
        strides(delta).fold(from, |at, by| self.stride(at, by))
    }

    /// Walks straight to `to`. The error is the last spot before the way is blocked.
    pub(super) fn walk_straight(&self, from: Spot<'g>, to: Vec3) -> Result<Spot<'g>, Spot<'g>> {
        let goal = self.locate_near(to).map(|(spot, _)| spot);
        let delta = self.delta_to(from, to);
        let is_there =
            |spot: &Spot| (spot.fixed() - from.fixed() - delta).abs().max_element() <= GRAZE;
        if let Some(goal) = goal.filter(|goal| is_there(goal) && self.graph.sees(from, *goal)) {
            return Ok(goal);
        }
        let (mut at, mut on_line) = (from, from.fixed());
        for by in strides(delta) {
            on_line += by.as_i64vec2();
            let next = self.stride(at, (on_line - at.fixed()).as_ivec2());
            if (next.fixed() - on_line).abs().max_element() > GRAZE {
                return Err(at);
            }
            at = next;
        }
        let same_storey = (self.height_at(at) - to.y).abs() <= self.profile().step + 0.01;
        if same_storey { Ok(at) } else { Err(at) }
    }
}
