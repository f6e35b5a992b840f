//! What differs for agents in a [`NavPlane`](navgrid::NavPlane).

use bevy::prelude::*;
use navgrid::{LinkCrossing, Mapping, Planar, Projection};

use super::{
    components::{NavAgent, NavAvoid},
    goal::{Goal, NavTarget},
};
use crate::space::frames::Frames;

/// What an agent needs to answer the game in its units.
#[derive(Clone, Debug)]
pub struct InPlane {
    pub projection: Projection,
    pub crossing: Option<LinkCrossing>,
}

impl Planar for NavTarget {
    fn mapped(self, by: Mapping) -> Self {
        let goal = match self.goal {
            Goal::Point(point) => Goal::Point(by.map(point)),
            goal => goal,
        };
        Self { goal, range: by.map(self.range), ..self }
    }
}

pub fn scale_defaults(
    inserted: On<Insert, (NavAgent, NavAvoid)>,
    mut bodies: Query<AnyOf<(&mut NavAgent, &mut NavAvoid)>>,
    frames: Res<Frames>,
) {
    let (Ok((agent, avoided)), plane) = (bodies.get_mut(inserted.entity), &frames.projection)
    else {
        return;
    };
    if let Some(mut agent) = agent {
        let usual = NavAgent::default();
        plane.scale_default(&mut agent.speed, usual.speed);
        plane.scale_default(&mut agent.acceleration, usual.acceleration);
        plane.scale_default(&mut agent.arrival_distance, usual.arrival_distance);
    }
    if let Some(mut avoided) = avoided {
        let usual = NavAvoid::default();
        plane.scale_default(&mut avoided.radius, usual.radius);
        plane.scale_default(&mut avoided.height, usual.height);
    }
}

/// A parent's frame, with a scale of 1 along z. Games set that to anything, and often to 0.
pub fn without_depth(parent: GlobalTransform) -> GlobalTransform {
    let mut affine = parent.affine();
    affine.matrix3.z_axis = Vec3A::Z;
    affine.into()
}

/// The turn about z that faces a heading on the grid, which is of unit length.
pub fn facing(heading: Vec2, projection: &Projection) -> Option<Quat> {
    let way = projection.outward()?.direction(Vec3::new(heading.x, 0.0, heading.y));
    let forward = projection.plane()?.forward.normalize();
    // Halfway between no turn and twice the turn, as on the ground.
    let half =
        Vec2::new(forward.perp_dot(way.xy()), 1.0 + forward.dot(way.xy())).normalize_or(Vec2::X);
    Some(Quat::from_xyzw(0.0, 0.0, half.x, half.y))
}
