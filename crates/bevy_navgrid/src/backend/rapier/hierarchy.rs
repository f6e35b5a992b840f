//! Rapier propagates transforms without marking the trees that moved, and its writeback then
//! undoes the move of a resting body that has children, such as a door. This marks them first.

use bevy::{
    prelude::*,
    transform::systems::{StaticTransformOptimizations, mark_dirty_trees},
};
use bevy_rapier3d::{
    plugin::{
        PhysicsSet, RapierBevyComponentApply, RapierTransformPropagateSet,
        systems::update_character_controls,
    },
    prelude::RigidBody,
};

fn has_a_parent_body_moved(
    bodies: Query<(), (With<RigidBody>, Or<(With<Children>, With<ChildOf>)>, Changed<Transform>)>,
) -> bool {
    !bodies.is_empty()
}

pub fn keep_moves_of_parent_bodies(
    mut schedules: ResMut<Schedules>,
    transforms: Option<Res<StaticTransformOptimizations>>,
) {
    if transforms.is_none() {
        return;
    }
    for (_, schedule) in schedules.iter_mut() {
        if schedule.graph().system_sets.contains(RapierBevyComponentApply) {
            let mark =
                mark_dirty_trees.run_if(has_a_parent_body_moved).in_set(PhysicsSet::SyncBackend);
            schedule.add_systems(
                mark.after(update_character_controls).before(RapierTransformPropagateSet),
            );
        }
    }
}
