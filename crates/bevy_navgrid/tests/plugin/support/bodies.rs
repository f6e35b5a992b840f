//! The three ways in which an agent moves.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Transform,
    Controller,
    Velocity,
}

pub const WAYS: [Way; 3] = [Way::Transform, Way::Controller, Way::Velocity];

/// The game moves it by the velocity that it is given.
#[derive(Component, Clone)]
pub struct Driven;

pub fn apply_velocities(
    mut driven: Query<(&mut Transform, &NavMotion), With<Driven>>,
    time: Res<Time>,
) {
    for (mut transform, motion) in &mut driven {
        transform.translation += motion.velocity() * time.delta_secs();
    }
}

pub fn capsule(body: &Profile) -> Collider {
    shapes::capsule_y(body.height / 2.0 - body.radius, body.radius)
}

impl Game {
    /// An agent of the first profile, with no target.
    pub fn body(&mut self, way: Way, feet: Vec3) -> Entity {
        let body = self.settings().grid.profiles[0].clone();
        let agent = NavAgent::default();
        let entity = match way {
            Way::Transform => self.spawn(agent),
            Way::Controller => self.spawn((
                agent.with_origin_height(body.height / 2.0),
                controller_for(&body),
                capsule(&body),
            )),
            Way::Velocity => self.spawn((agent.with_movement(Movement::Velocity), Driven)),
        };
        self.put(entity, feet);
        entity
    }

    pub fn sent(&mut self, way: Way, feet: Vec3, target: NavTarget) -> Entity {
        let agent = self.body(way, feet);
        self.entity(agent).insert(target);
        agent
    }

    pub fn put(&mut self, agent: Entity, feet: Vec3) {
        let height = self.get::<NavAgent>(agent).origin_height;
        self.move_to(agent, feet + Vec3::Y * if height > 0.0 { height + 0.03 } else { 0.0 });
    }

    pub fn feet(&self, agent: Entity) -> Vec3 {
        self.position(agent) - Vec3::Y * self.get::<NavAgent>(agent).origin_height
    }

    pub fn velocity(&self, agent: Entity) -> Vec3 {
        self.get::<NavMotion>(agent).velocity()
    }

    /// Where its feet were in each of so many frames.
    pub fn trail(&mut self, agent: Entity, frames: u32) -> Vec<Vec3> {
        let feet = |_| {
            self.step();
            self.feet(agent)
        };
        (0..frames).map(feet).collect()
    }
}
