//! The promises, written out again with Parry's own queries and a plain Dijkstra.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    f32::consts::PI,
};

use navgrid::{
    glam::{Vec3, Vec3Swizzles},
    *,
};
use navgrid_parry::{
    Solid,
    parry3d::{
        math::Pose,
        query::{Ray, intersection_test},
        shape::Capsule,
    },
};

/// Metres between the points of a path that are checked.
const STRIDE: f32 = 0.04;
/// Metres allowed for rounding.
const SLACK: f32 = 0.005;

/// The least cost to everything that can be reached.
pub fn dijkstra(view: GridView, start: Cell) -> HashMap<Cell, f64> {
    let (mut costs, mut cells) = (HashMap::from([(start, 0.0)]), vec![start]);
    let mut open = BinaryHeap::from([Reverse((0, 0))]);
    while let Some(Reverse((bits, index))) = open.pop() {
        for (next, step) in view.neighbors(cells[index]) {
            let cost = f64::from_bits(bits) + f64::from(step);
            if costs.get(&next).is_none_or(|known| cost < *known) {
                costs.insert(next, cost);
                open.push(Reverse((cost.to_bits(), cells.len())));
                cells.push(next);
            }
        }
    }
    costs
}

/// The first promise, for one body in one level.
pub struct Walkable<'a> {
    solids: Vec<(Bounds, &'a Solid)>,
    body: &'a Profile,
    cell_size: f32,
}

impl<'a> Walkable<'a> {
    pub fn new(settings: &'a GridSettings, solids: &'a [Solid]) -> Self {
        let with_bounds = |solid: &'a Solid| {
            let aabb = solid.shape.compute_aabb(&solid.pose);
            (Bounds::new(aabb.mins, aabb.maxs), solid)
        };
        let solids = solids.iter().map(with_bounds).collect();
        Self { solids, body: &settings.profiles[0], cell_size: settings.cell_size }
    }

    /// Says where and how the line through `points` breaks the promise, if it does.
    pub fn check(&self, points: &[Vec3]) -> Result<(), String> {
        let gradient = self.body.slope.to_radians().tan();
        let mut last: Option<Vec3> = None;
        for leg in points.windows(2) {
            let count = (leg[0].xz().distance(leg[1].xz()) / STRIDE).ceil().max(1.0);
            for feet in (0..=count as u32).map(|nth| leg[0].lerp(leg[1], nth as f32 / count)) {
                let ground = self.ground(feet, 0.0).map(|height| feet.with_y(height));
                if ground.is_none() && !self.is_over_crack(feet, gradient) {
                    return Err(format!("no ground at {feet}"));
                }
                if let Some((a, b)) = ground.zip(last) {
                    let (low, high) = if a.y < b.y { (a, b) } else { (b, a) };
                    // The bottom of a shallow crack is not stepped on.
                    if high.y - low.y > self.body.step + STRIDE * gradient + SLACK
                        && !self.is_over_crack(low.with_y(high.y), 0.0)
                    {
                        return Err(format!("more than a step at {feet}"));
                    }
                }
                if self.touches(feet) {
                    return Err(format!("the body touches something at {feet}"));
                }
                last = ground;
            }
        }
        Ok(())
    }

    fn near(&self, bounds: Bounds) -> impl Iterator<Item = &Solid> {
        self.solids.iter().filter(move |entry| entry.0.intersects(bounds)).map(|entry| entry.1)
    }

    /// The height of the top surface within a step and `extra` of the feet, unless it is too steep.
    fn ground(&self, feet: Vec3, extra: f32) -> Option<f32> {
        let reach = self.body.step + extra + SLACK;
        let ray = Ray::new(feet + Vec3::Y * reach, Vec3::NEG_Y);
        let hit = (self.near(Bounds::around(feet, Vec3::Y * reach)))
            .filter_map(|solid| {
                solid.shape.cast_ray_and_get_normal(&solid.pose, &ray, 2.0 * reach, true)
            })
            .min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))?;
        (hit.normal.y >= (self.body.slope + 0.5).to_radians().cos())
            .then_some(ray.origin.y - hit.time_of_impact)
    }

    /// Whether, along some line, there is ground on both sides and under 1.5 cells apart. The
    /// line may climb at `gradient`, as a path does over a steep strip.
    fn is_over_crack(&self, feet: Vec3, gradient: f32) -> bool {
        (0..16).any(|nth| {
            let across = Vec3::X.rotate_y(nth as f32 * PI / 16.0) * (self.cell_size / 20.0);
            let is_rim =
                |offset: Vec3| self.ground(feet + offset, offset.length() * gradient).is_some();
            let gap = |side: Vec3| (1..30).find(|n| is_rim(side * *n as f32));
            gap(across).zip(gap(-across)).is_some_and(|(one, other)| one + other <= 30)
        })
    }

    fn touches(&self, feet: Vec3) -> bool {
        let Profile { radius, height, step, .. } = *self.body;
        let capsule =
            Capsule::new(Vec3::Y * (step + radius), Vec3::Y * (height - radius), 0.85 * radius);
        let pose = Pose::from_translation(feet);
        self.near(Bounds::new(feet, feet + Vec3::Y * height).grown(radius))
            .any(|solid| intersection_test(&pose, &capsule, &solid.pose, &*solid.shape).unwrap())
    }
}

#[test]
fn the_oracle_refuses_walls_drops_and_high_steps() {
    use crate::level::{block, floor};

    let settings = GridSettings::default();
    let check = |solid: Solid, to: Vec3| {
        Walkable::new(&settings, &[floor(), solid]).check(&[Vec3::ZERO, to]).err()
    };
    let beside = |gap: f32| block(Pose::IDENTITY, [1.0, 0.0, gap], [2.0, 3.0, 1.0]);
    let stair = |top: f32| block(Pose::IDENTITY, [2.0, 0.0, -1.0], [5.0, top, 1.0]);
    assert_eq!(check(beside(0.35), Vec3::X * 4.0), None);
    assert!(check(beside(0.33), Vec3::X * 4.0).unwrap().starts_with("the body touches"));
    assert!(check(beside(0.35), Vec3::X * 10.0).unwrap().starts_with("no ground"));
    assert_eq!(check(stair(0.4), Vec3::new(4.0, 0.4, 0.0)), None);
    assert!(check(stair(0.5), Vec3::new(4.0, 0.5, 0.0)).unwrap().starts_with("more than a step"));
}
