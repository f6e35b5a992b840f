//! Tells spaces which of Rapier's contexts an entity is in.

use bevy::prelude::*;
use bevy_rapier3d::prelude::{DefaultRapierContext, RapierContextEntityLink};

use crate::space::{components::InContext, frames::Frames};

/// Put this on a Rapier context to scan its colliders, in place of the default context's.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default)]
#[type_path = "bevy_navgrid::colliders::components"]
pub struct NavContext;

pub fn note_default(added: On<Add, DefaultRapierContext>, mut frames: ResMut<Frames>) {
    frames.contexts.default = Some(added.entity);
}

/// Those in the default context are left unmarked, so a game with only that pays nothing.
pub fn mark_member(
    linked: On<Insert, RapierContextEntityLink>,
    mut commands: Commands,
    links: Query<(&RapierContextEntityLink, Has<InContext>)>,
    frames: Res<Frames>,
) {
    if let Ok((link, is_marked)) = links.get(linked.entity)
        && (is_marked || Some(link.0) != frames.contexts.default)
    {
        commands.entity(linked.entity).try_insert(InContext(link.0));
    }
}
