//! The mouse and the keys: the start, the goal, the crates and the doors.

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use navgrid_examples::{Help, block};

use super::swap_doors;

const CRATE_SIZE: f32 = 1.3;

#[derive(Component)]
struct Crate;

/// The crate follows the pointer, at this offset from it.
#[derive(Component)]
struct Dragged(Vec3);

pub fn plugin(app: &mut App) {
    app.insert_resource(Help(&[
        ("Click", "move the goal"),
        ("Shift + click", "move the start"),
        ("C", "drop a crate"),
        ("Drag a crate", "move it"),
        ("X", "remove a crate"),
        ("Space", "slide the doors"),
    ]))
    .add_systems(
        Update,
        (
            click.run_if(input_just_pressed(MouseButton::Left)),
            drag_crate,
            drop_crate.run_if(input_just_pressed(KeyCode::KeyC)),
            remove_crate.run_if(input_just_pressed(KeyCode::KeyX)),
            swap_doors.run_if(input_just_pressed(KeyCode::Space)),
        )
            .chain(),
    );
}

type Crates<'w, 's> = Query<'w, 's, (Entity, &'static Transform), With<Crate>>;

fn crate_at(point: Vec3, crates: &Crates) -> Option<(Entity, Vec3)> {
    let holds = |transform: &Transform| {
        (transform.rotation.inverse() * (point - transform.translation)).abs().max_element()
            < CRATE_SIZE / 2.0 + 0.1
    };
    crates
        .iter()
        .find(|(_, transform)| holds(transform))
        .map(|(entity, transform)| (entity, transform.translation))
}

fn click(
    mut commands: Commands,
    mut request: Single<&mut PathRequest>,
    crates: Crates,
    pointer: NavPointer,
    keys: Res<ButtonInput<KeyCode>>,
    grid: Res<NavGrid>,
) {
    let Some(point) = pointer.point() else { return };
    if let Some((entity, center)) = crate_at(point, &crates) {
        commands
            .entity(entity)
            .insert((Dragged(center - point), RigidBody::KinematicPositionBased));
    } else if let Some(floor) = grid.default_view().nearest_point(point) {
        let is_start = keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
        *if is_start { &mut request.query.start } else { &mut request.query.goal } = floor;
    }
}

fn drag_crate(
    mut commands: Commands,
    held: Single<(Entity, &Dragged, &mut Transform)>,
    pointer: NavPointer,
    buttons: Res<ButtonInput<MouseButton>>,
) {
    let (entity, Dragged(offset), mut transform) = held.into_inner();
    let level = InfinitePlane3d::new(Vec3::Y);
    if !buttons.pressed(MouseButton::Left) {
        commands.entity(entity).remove::<Dragged>().insert((RigidBody::Dynamic, Velocity::zero()));
    } else if let Some(point) = pointer
        .ray()
        .and_then(|ray| ray.plane_intersection_point(transform.translation - offset, level))
    {
        transform.translation = point + offset;
    }
}

fn drop_crate(mut commands: Commands, pointer: NavPointer) {
    let Some(point) = pointer.point() else { return };
    commands.spawn((
        (Name::new("Crate"), Crate, RigidBody::Dynamic, DynamicObstacle::default()),
        block(
            Transform::from_translation(point + Vec3::Y * 1.6),
            Vec3::splat(CRATE_SIZE),
            Color::srgb_u8(190, 130, 70),
        ),
    ));
}

fn remove_crate(mut commands: Commands, crates: Crates, pointer: NavPointer) {
    if let Some((entity, _)) = pointer.point().and_then(|point| crate_at(point, &crates)) {
        commands.entity(entity).despawn();
    }
}
