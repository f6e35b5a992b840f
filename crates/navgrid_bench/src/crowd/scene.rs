//! A level of boxes, with bodies on it.

use std::sync::Arc;

use anyhow::Result;
use fastrand::Rng;
use glam::{Quat, Vec2, Vec3};
use navgrid::{Bounds, ColliderId, Gait, GoalVolume, Grid, GridSettings, Link, LinkId, Profile};
use navgrid_parry::{ParryGeometry, Solid};
use parry3d::{math::Pose, shape::SharedShape};

const WALL_HEIGHT: f32 = 2.5;

pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

#[derive(Clone, Debug)]
pub struct Body {
    pub start: Vec3,
    pub goal: Option<Vec3>,
    pub range: f32,
    pub volume: Option<Arc<dyn GoalVolume>>,
    pub radius: f32,
    pub gait: Gait,
    /// Whether it is no walker, like a player.
    pub is_bystander: bool,
}

impl Body {
    pub fn idle(start: Vec3) -> Self {
        let (radius, gait) = (Profile::default().radius, Gait::default());
        Self { start, goal: None, range: 0.0, volume: None, radius, gait, is_bystander: false }
    }

    pub fn going(start: Vec3, goal: Vec3) -> Self {
        Self { goal: Some(goal), ..Self::idle(start) }
    }

    pub fn profile(&self) -> String {
        self.radius.to_string()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub name: &'static str,
    pub boxes: Vec<Bounds>,
    pub links: Vec<[Vec3; 2]>,
    pub bodies: Vec<Body>,
    /// If set, a body has arrived once it is this near to its goal, whatever its state.
    pub near_enough: Option<f32>,
    /// How the whole scene is turned, and then moved.
    pub yaw: f32,
    pub shift: Vec3,
}

impl Scene {
    pub fn on_floor(name: &'static str, size: Vec2) -> Self {
        let floor = Bounds::new(at(-size.x, -size.y).with_y(-2.0) / 2.0, at(size.x, size.y) / 2.0);
        Self { name, boxes: vec![floor], ..Self::default() }
    }

    pub fn wall(mut self, x: [f32; 2], z: [f32; 2]) -> Self {
        self.boxes.push(Bounds::new(at(x[0], z[0]), at(x[1], z[1]).with_y(WALL_HEIGHT)));
        self
    }

    /// A wall across the whole floor at `x`, but for doors given by their middles and widths.
    pub fn divided(mut self, x: f32, doors: &[(f32, f32)]) -> Self {
        let (mut from, end) = (self.boxes[0].min.z, self.boxes[0].max.z);
        for (middle, width) in doors {
            self = self.wall([x - 0.1, x + 0.1], [from, middle - width / 2.0]);
            from = middle + width / 2.0;
        }
        self.wall([x - 0.1, x + 0.1], [from, end])
    }

    pub fn with(mut self, bodies: impl IntoIterator<Item = Body>) -> Self {
        self.bodies.extend(bodies);
        self
    }

    /// Moves each walker's start by up to 8 cm.
    pub fn jittered(mut self, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        for body in &mut self.bodies {
            if body.goal.is_some() {
                body.start += at(random.f32() - 0.5, random.f32() - 0.5) * 0.113;
            }
        }
        self
    }

    pub fn turned(self, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let shift = (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5) * 200.0;
        Self { yaw: random.f32() * std::f32::consts::TAU, shift, ..self }
    }

    /// Makes some walkers smaller, and gives each its own speed within a third of what it had.
    pub fn mixed(mut self, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        for body in self.bodies.iter_mut().filter(|body| body.goal.is_some()) {
            body.radius *= [1.0, 1.0, 0.75, 0.5][random.usize(..4)];
            body.gait.speed *= 1.0 + (random.f32() - 0.5) / 1.5;
        }
        self
    }

    pub fn placed(&self, point: Vec3) -> Vec3 {
        Quat::from_rotation_y(self.yaw) * point + self.shift
    }

    pub fn unplaced(&self, point: Vec3) -> Vec3 {
        Quat::from_rotation_y(-self.yaw) * (point - self.shift)
    }

    pub fn solid(&self, bounds: Bounds) -> Solid {
        let half = bounds.size() / 2.0;
        let pose = Pose::from_parts(self.placed(bounds.center()), Quat::from_rotation_y(self.yaw));
        Solid::new(SharedShape::cuboid(half.x, half.y, half.z), pose)
    }

    pub fn geometry(&self) -> Result<ParryGeometry> {
        let mut geometry = ParryGeometry::default();
        for (id, bounds) in (0..).zip(&self.boxes) {
            geometry.insert(ColliderId(id), self.solid(*bounds))?;
        }
        Ok(geometry)
    }

    pub fn grid(&self) -> Result<Grid> {
        let geometry = self.geometry()?;
        let mut profiles: Vec<Profile> = Vec::new();
        for body in &self.bodies {
            if profiles.iter().all(|known| known.radius != body.radius) {
                profiles.push(Profile::new(body.profile()).with_radius(body.radius));
            }
        }
        let mut edit =
            Grid::scan(GridSettings::default().with_profiles(profiles), Arc::new(geometry))?.edit();
        for (id, [start, end]) in (0..).zip(&self.links) {
            edit.set_link(LinkId(id), Link::two_way(self.placed(*start), self.placed(*end)))?;
        }
        Ok(edit.commit().grid)
    }
}

/// `files` by `ranks` points `spacing` apart. The first rank is at x = 0, and the rest are behind it.
pub fn block(ranks: u32, files: u32, spacing: f32) -> impl Iterator<Item = Vec3> + Clone {
    let point = move |index: u32| {
        at(-((index / files) as f32), (index % files) as f32 - (files - 1) as f32 / 2.0)
    };
    (0..ranks * files).map(move |index| point(index) * spacing)
}
