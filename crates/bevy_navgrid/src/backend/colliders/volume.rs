//! The colliders of a chased entity, to which an agent's range is measured.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, prelude::*};
use navgrid::{Bounds, GoalVolume};

use super::{engine::Engine, solid::Solid};
use crate::{
    backend::contract::{TargetShapes, TargetSpaces},
    placement::Placements,
    space::{Space, frames::Frames},
};

/// The most entities under a target that are looked at.
const MOST_PARTS: usize = 1024;

#[derive(Debug)]
struct Parts(Vec<Solid>, Bounds);

impl GoalVolume for Parts {
    fn bounds(&self) -> Bounds {
        self.1
    }

    fn distance(&self, point: Vec3) -> f32 {
        self.0.iter().map(|part| part.distance(point)).fold(f32::INFINITY, f32::min)
    }
}

#[derive(SystemParam)]
pub struct Shapes<'w, 's, E: Engine> {
    shapes: Query<
        'w,
        's,
        (
            &'static <E as Engine>::Collider,
            Option<&'static <E as Engine>::Scale>,
            Has<<E as Engine>::Sensor>,
        ),
    >,
    children: Query<'w, 's, &'static Children>,
}

impl<E: Engine> Shapes<'_, '_, E> {
    /// The entity's collider, and the solid ones under it.
    pub fn volume_of(
        &self,
        target: Entity,
        place: impl Fn(Entity) -> Option<GlobalTransform>,
    ) -> Option<Arc<dyn GoalVolume>> {
        let part = |entity: Entity| {
            let (collider, scale, _) =
                self.shapes.get(entity).ok().filter(|shape| entity == target || !shape.2)?;
            E::solid_of(collider, &place(entity)?, scale).ok()
        };
        let entities =
            [target].into_iter().chain(self.children.iter_descendants(target).take(MOST_PARTS));
        let parts: Vec<Solid> = entities.filter_map(part).collect();
        let bounds = parts.iter().map(Solid::bounds).reduce(Bounds::union)?;
        Some(Arc::new(Parts(parts, bounds)))
    }
}

pub fn find_target_shapes<E: Engine>(
    mut targets: ResMut<TargetShapes>,
    shapes: Shapes<E>,
    placements: Placements,
    spaces: Res<TargetSpaces>,
    frames: Res<Frames>,
) {
    for (target, volume) in targets.iter_mut() {
        let space = Space(spaces.get(target).copied());
        *volume = shapes.volume_of(*target, |part| {
            placements.has(part).then(|| frames.place(space, placements.line(part)))
        });
    }
}
