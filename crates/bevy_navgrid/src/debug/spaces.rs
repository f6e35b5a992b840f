//! Draws what is in a space's coordinates where that space is.

use std::f32::consts::FRAC_PI_2;

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};
use navgrid::NavPlane;

use super::options::NavGridDebug;
use crate::{
    grid::access::{GridRef, Grids},
    space::{
        Space,
        frames::{Frame, Frames},
    },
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
        if self.has(space) {
            self.draw_placed(self.frames.get(space), gizmos, draw);
        }
    }

    /// For what may be in any realm, and has been put in the world's coordinates.
    pub fn draw_in_world<G: GizmoConfigGroup>(
        &self,
        gizmos: &mut Gizmos<G>,
        draw: impl FnOnce(&mut Gizmos<G>),
    ) {
        self.draw_placed(None, gizmos, draw);
    }

    fn draw_placed<G: GizmoConfigGroup>(
        &self,
        frame: Option<&Frame>,
        gizmos: &mut Gizmos<G>,
        draw: impl FnOnce(&mut Gizmos<G>),
    ) {
        let (lists, strips) = (gizmos.list_positions.len(), gizmos.strip_positions.len());
        draw(gizmos);
        let projection = &self.frames.projection;
        if frame.is_some() || projection.plane().is_some() {
            let place = |point: &mut Vec3| {
                *point =
                    frame.map_or_else(|| projection.to_game(*point), |frame| frame.pose * *point)
            };
            gizmos.list_positions[lists..].iter_mut().for_each(place);
            gizmos.strip_positions[strips..].iter_mut().for_each(place);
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
    pub fn adopt(&mut self, space: Space, plane: Option<&NavPlane>, mesh: &mut EntityCommands) {
        if space != Space::WORLD || plane.is_some() {
            let root = *self.0.entry(space).or_insert_with(|| {
                let place = plane.map(stood_up).unwrap_or_default();
                mesh.commands()
                    .spawn((Name::new("Navigation space"), place, Visibility::default()))
                    .id()
            });
            mesh.insert(ChildOf(root));
        }
    }
}

/// Takes the grid into a plane, near the front of what a default `Camera2d` shows.
fn stood_up(plane: &NavPlane) -> Transform {
    let units = plane.units_per_metre;
    Transform {
        translation: plane.origin.extend(900.0),
        rotation: Quat::from_rotation_x(FRAC_PI_2),
        scale: Vec3::new(units, 1.0, if plane.rows_down { units } else { -units }),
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
