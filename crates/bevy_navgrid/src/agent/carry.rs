//! Keeps the `Transform` of each agent in a space in step with its place there.

use bevy::{ecs::query::QueryData, math::Affine3A, prelude::*};

use super::{
    components::{Movement, NavAgent},
    motion::NavMotion,
    whereabouts::{Aboard, Placed},
};
use crate::{
    backend::contract::Character,
    clock::Delta,
    placement::Placements,
    space::{Space, components::InSpace, frames::Frames},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Passenger {
    entity: Entity,
    agent: &'static NavAgent,
    parent: Option<&'static ChildOf>,
    motion: &'static mut NavMotion,
    character: &'static mut Character,
}

fn rotation_of(affine: &Affine3A) -> Quat {
    affine.to_scale_rotation_translation().1.normalize()
}

impl Aboard {
    /// Takes in what the game or physics has done to the `Transform`.
    fn read(
        &mut self,
        transform: &Transform,
        parent: Option<Entity>,
        into_space: &Affine3A,
        is_loose: bool,
    ) {
        let Some(placed) = &self.placed else { return };
        if is_loose || placed.parent != parent || !self.local.translation.is_finite() {
            self.local.translation = into_space.transform_point3(transform.translation);
            self.local.rotation = rotation_of(into_space) * transform.rotation;
            return;
        }
        if transform.translation != placed.transform.translation {
            self.local.translation += placed
                .into_space
                .transform_vector3(transform.translation - placed.transform.translation);
        }
        if transform.rotation != placed.transform.rotation {
            self.local.rotation =
                (rotation_of(&placed.into_space) * transform.rotation).normalize();
        }
    }

    fn follow(&mut self, pose: Isometry3d, seconds: f32) {
        let is_level = (pose.rotation * Vec3::Y).y > 0.9999;
        let is_still = std::mem::replace(&mut self.pose, pose) == pose;
        self.steady_for = if is_level && is_still { self.steady_for + seconds } else { 0.0 };
    }
}

/// It runs before agents think, after they step, and after physics. `PASS` counts those from 0.
pub fn carry<const PASS: u8>(
    mut commands: Commands,
    mut passengers: Query<Passenger, With<InSpace>>,
    mut transforms: ParamSet<(Placements, Query<&mut Transform>)>,
    frames: Res<Frames>,
    delta: Delta,
) {
    for PassengerItem { entity, agent, parent, motion, mut character } in &mut passengers {
        let NavMotion { space, whereabouts: Some(whereabouts), .. } = motion.into_inner() else {
            continue;
        };
        let (space, Some(aboard)) = (*space, &mut whereabouts.aboard) else { continue };
        let frame = frames.get(space);
        // In a space that is gone, it stays where that last was.
        let pose = if space == Space::WORLD {
            Isometry3d::IDENTITY
        } else {
            frame.map_or(aboard.pose, |frame| frame.pose)
        };
        aboard.follow(pose, if PASS == 0 { delta.seconds() } else { 0.0 });
        aboard.realm = frame.map_or(aboard.realm, |frame| frame.realm);
        let mut parent = parent.map(ChildOf::parent);
        if let Some(above) = parent.filter(|_| aboard.placed.is_none()) {
            // The ship that it has left would take it along, and despawn it.
            let is_left =
                |at| frames.get(at).is_some() && frames.hosts(space).all(|host| host != at);
            let placements = transforms.p0();
            if placements
                .line(above)
                .map(|(at, _)| Space::of(at))
                .take_while(|at| *at != space)
                .any(is_left)
            {
                commands.entity(entity).try_remove::<ChildOf>();
                parent = None;
            }
        }
        let into_space = match (parent, frame) {
            (Some(parent), Some(_)) => frames.place(space, transforms.p0().line(parent)).affine(),
            (Some(parent), None) => {
                Affine3A::from(pose.inverse()) * transforms.p0().frame_within(parent).affine()
            }
            (None, _) => pose.inverse().into(),
        };
        let out_of_space = if parent.is_none() { pose.into() } else { into_space.inverse() };
        let mut transforms = transforms.p1();
        let Ok(mut transform) = transforms.get_mut(entity) else { continue };
        // Friction carries a dynamic body, and the game walks it.
        let is_loose = character.is_dynamic && agent.movement == Movement::Velocity;
        aboard.read(&transform, parent, &into_space, is_loose);
        let turn = if parent.is_none() { pose.rotation } else { rotation_of(&out_of_space) };
        let carried = Transform {
            translation: out_of_space.transform_point3(aboard.local.translation),
            rotation: turn * aboard.local.rotation,
            ..*transform
        };
        if carried.is_finite() && (!is_loose || aboard.placed.is_none()) {
            transform.set_if_neq(carried);
        }
        aboard.placed = Some(Placed { transform: *transform, parent, into_space });
        if PASS == 1
            && character.order.is_some()
            && let Some(order) = &mut character.order
        {
            order.local = out_of_space.transform_point3(order.origin);
            (order.feet, order.origin, order.way) =
                (pose * order.feet, pose * order.origin, pose.rotation * order.way);
        }
        if space == Space::WORLD {
            whereabouts.aboard = None;
            commands.entity(entity).try_remove::<InSpace>();
        }
    }
}
