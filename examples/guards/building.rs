//! The building, with a wing behind a door that only a guard's key opens.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use navgrid_examples::block;

pub const VAULT_KEY: &str = "red";

/// The angle that a door turns to.
#[derive(Component, Default)]
struct Swing(f32);

pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_building)
        .add_systems(Update, swing)
        .add_observer(open)
        .add_observer(shut);
}

fn open(reached: On<GateReached>, mut commands: Commands) {
    commands.entity(reached.gate).insert(Swing(FRAC_PI_2));
}

fn shut(passed: On<GatePassed>, mut commands: Commands) {
    if passed.is_last {
        commands.entity(passed.gate).insert(Swing(0.0));
    }
}

fn swing(mut doors: Query<(&mut Transform, &Swing)>, time: Res<Time>) {
    for (mut transform, swing) in &mut doors {
        let turned = transform
            .rotation
            .rotate_towards(Quat::from_rotation_y(swing.0), 2.0 * time.delta_secs());
        transform.set_if_neq(transform.with_rotation(turned));
    }
}

fn spawn_building(mut commands: Commands) {
    let (stone, wood) = (Color::srgb_u8(120, 126, 140), Color::srgb_u8(190, 130, 70));
    commands.spawn(block(Transform::from_xyz(1.5, -0.25, 0.0), Vec3::new(33.0, 0.5, 22.0), stone));
    // Each box runs between two corners on the ground. The low ones are desks.
    let boxes = [
        ([-10.0, -7.0], [15.0, -6.7], 2.2),
        ([-10.0, 6.7], [5.0, 7.0], 2.2),
        ([7.0, 6.7], [10.0, 7.0], 2.2),
        ([-10.0, -6.7], [-9.7, 2.0], 2.2),
        ([-10.0, 4.0], [-9.7, 6.7], 2.2),
        ([9.7, -6.7], [10.0, -2.6], 2.2),
        ([9.7, -1.2], [10.0, 6.7], 2.2),
        ([14.7, -6.7], [15.0, -0.15], 2.2),
        ([-0.15, -4.0], [0.15, 4.0], 2.2),
        ([-7.0, -0.15], [-0.15, 0.15], 2.2),
        ([3.0, -0.15], [15.0, 0.15], 2.2),
        ([-6.0, -4.0], [-3.0, -3.0], 0.8),
        ([4.0, -4.0], [7.0, -3.0], 0.8),
    ];
    for ([x, z], [far_x, far_z], height) in boxes {
        let bounds = Bounds::new(at(x, z), Vec3::new(far_x, height, far_z));
        commands.spawn(block(
            Transform::from_translation(bounds.center()),
            bounds.size(),
            if height < 1.0 { wood } else { stone },
        ));
    }
    // The gate is the hinge, and its leaf is the collider under it.
    let leaf = block(
        Transform::from_xyz(0.0, 1.1, 0.7),
        Vec3::new(0.08, 2.2, 1.4),
        Color::srgb_u8(200, 50, 50),
    );
    commands.spawn((
        Name::new("Vault door"),
        NavGate::locked(VAULT_KEY),
        Transform::from_translation(at(9.85, -2.6)),
        Visibility::default(),
        children![leaf],
    ));
}
