//! Mends what Rapier gets wrong about bodies that have parents or children.

use bevy::{
    prelude::*,
    transform::systems::{StaticTransformOptimizations, mark_dirty_trees},
};
use bevy_rapier3d::{
    plugin::{
        PhysicsSet, RapierBevyComponentApply, RapierTransformPropagateSet,
        systems::update_character_controls,
    },
    prelude::{KinematicCharacterControllerOutput, RigidBody},
};

use crate::backend::contract::Character;

fn has_a_parent_body_moved(
    bodies: Query<(), (With<RigidBody>, Or<(With<Children>, With<ChildOf>)>, Changed<Transform>)>,
) -> bool {
    !bodies.is_empty()
}

/// Rapier propagates transforms without marking the trees that moved, and its writeback then undoes
/// the move of a resting body that has children, such as a door. This marks them first.
pub fn keep_moves_of_parent_bodies(
    mut schedules: ResMut<Schedules>,
    transforms: Option<Res<StaticTransformOptimizations>>,
) {
    if transforms.is_none() {
        return;
    }
    for (_, schedule) in schedules.iter_mut() {
        if schedule.graph().system_sets.contains(RapierBevyComponentApply) {
            // Inside a system of its own: one that is in a schedule twice cannot be ordered against.
            let mark = (|world: &mut World| _ = world.run_system_cached(mark_dirty_trees))
                .run_if(has_a_parent_body_moved)
                .in_set(PhysicsSet::SyncBackend);
            schedule.add_systems(
                mark.after(update_character_controls)
                    .after(turn_moves)
                    .before(RapierTransformPropagateSet),
            );
        }
    }
}

/// Rapier adds a controller's move, which is in world space, to its local translation.
pub fn turn_moves_of_child_controllers(mut schedules: ResMut<Schedules>) {
    for (_, schedule) in schedules.iter_mut() {
        if schedule.graph().system_sets.contains(RapierBevyComponentApply) {
            let turn = turn_moves.in_set(PhysicsSet::SyncBackend).after(update_character_controls);
            schedule.add_systems(turn.before(RapierTransformPropagateSet));
        }
    }
}

fn turn_moves(
    mut moved: Query<
        (&mut Transform, &ChildOf, &KinematicCharacterControllerOutput),
        (With<Character>, Changed<KinematicCharacterControllerOutput>),
    >,
    parents: Query<&GlobalTransform>,
) {
    for (mut transform, parent, output) in &mut moved {
        let Ok(parent) = parents.get(parent.parent()) else { continue };
        let moved = output.effective_translation;
        let error = parent.affine().inverse().transform_vector3(moved) - moved;
        if error.is_finite() {
            transform.translation += error;
        }
    }
}
