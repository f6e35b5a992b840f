//! Draws what is in a space's coordinates where that space is.

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};

use super::options::NavGridDebug;
use crate::{
    grid::access::{GridRef, Grids},
    space::{Space, frames::Frames},
};

#[derive(SystemParam)]
pub struct Shown<'w, 's> {
    pub options: Res<'w, NavGridDebug>,
    pub grids: Grids<'w, 's>,
    pub frames: Res<'w, Frames>,
}

impl Shown<'_, '_> {
    /// The grid that the probe and the path test ask.
    pub fn chosen(&self) -> GridRef<'_> {
        self.grids.get(Space(self.options.space)).unwrap_or(self.grids.world())
    }

    /// Realms lie on top of one another, so only that of the chosen grid is drawn.
    pub fn has(&self, space: Space) -> bool {
        self.frames.realm(space) == self.frames.realm(self.chosen().space)
    }

    pub fn all(&self) -> impl Iterator<Item = GridRef<'_>> {
        self.grids.iter().filter(|of| self.has(of.space))
    }

    pub fn draw_in<G: GizmoConfigGroup>(
        &self,
        space: Space,
        gizmos: &mut Gizmos<G>,
        draw: impl FnOnce(&mut Gizmos<G>),
    ) {
        if !self.has(space) {
            return;
        }
        let (lists, strips) = (gizmos.list_positions.len(), gizmos.strip_positions.len());
        draw(gizmos);
        if let Some(frame) = self.frames.get(space) {
            gizmos.list_positions[lists..]
                .iter_mut()
                .for_each(|point| *point = frame.pose * *point);
            gizmos.strip_positions[strips..]
                .iter_mut()
                .for_each(|point| *point = frame.pose * *point);
        }
    }

    pub fn draw_each<G: GizmoConfigGroup>(
        &self,
        gizmos: &mut Gizmos<G>,
        mut draw: impl FnMut(&mut Gizmos<G>, GridRef),
    ) {
        self.all().for_each(|of| self.draw_in(of.space, gizmos, |gizmos| draw(gizmos, of)));
    }
}

/// The parent of each space's meshes. It is not the space itself, whose scale and children are the game's.
#[derive(Resource, Default)]
pub struct Roots(HashMap<Space, Entity>);

impl Roots {
    pub fn adopt(&mut self, space: Space, mesh: &mut EntityCommands) {
        if space != Space::WORLD {
            let root = *self.0.entry(space).or_insert_with(|| {
                mesh.commands()
                    .spawn((
                        Name::new("Navigation space"),
                        Transform::default(),
                        Visibility::default(),
                    ))
                    .id()
            });
            mesh.insert(ChildOf(root));
        }
    }
}

pub fn move_roots(
    mut commands: Commands,
    mut roots: ResMut<Roots>,
    mut places: Query<&mut Transform>,
    frames: Res<Frames>,
) {
    roots.0.retain(|space, root| {
        let Some((frame, mut place)) = frames.get(*space).zip(places.get_mut(*root).ok()) else {
            commands.entity(*root).try_despawn();
            return false;
        };
        place.set_if_neq(Transform::from_isometry(frame.pose));
        true
    });
}
