//! Two banks with a bridge between them, and a road under it.

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use navgrid_examples::{block, ramp};

/// The height of the two banks, between which the road runs along z.
pub const BANK: f32 = 3.5;

/// How many times its usual length and width the level has, so that the crowd fits.
#[derive(Resource, Clone, Copy)]
pub struct Stretch(pub f32);

impl Stretch {
    pub fn of(self, x: f32, y: f32, z: f32) -> Vec3 {
        Vec3::new(x * self.0, y, z * self.0)
    }
}

/// Swings to and fro about a point.
#[derive(Component)]
pub struct Swing(Vec3, Vec3);

pub fn spawn(mut commands: Commands, stretch: Res<Stretch>) {
    let (stone, wood) = (Color::srgb_u8(120, 126, 140), Color::srgb_u8(190, 130, 70));
    let at = |x: f32, y: f32, z: f32| stretch.of(x, y, z);
    let slab = |center: Vec3, size: Vec3, color: Color| {
        block(Transform::from_translation(center), size, color)
    };
    commands.spawn(slab(at(0.0, -0.5, 0.0), at(24.0, 1.0, 70.0), stone));
    commands.spawn(slab(at(0.0, BANK - 0.2, 0.0), at(24.0, 0.4, 20.0), wood));
    for side in [-1.0, 1.0] {
        commands.spawn(slab(
            at(26.0 * side, BANK / 2.0 - 0.5, 0.0),
            at(28.0, BANK + 1.0, 56.0),
            stone,
        ));
        commands.spawn(ramp(
            at(2.0, 0.0, 25.0) * side,
            at(12.0 * side, BANK, 25.0 * side),
            5.0 * stretch.0,
            wood,
        ));
        let swings = [
            (at(20.0 * side, BANK + 1.0, 0.0), Vec3::Z * 14.0 * side),
            (at(30.0 * side, BANK + 1.0, 0.0), Vec3::Z * -18.0 * side),
            (at(0.0, 1.0, 16.0 * side), Vec3::X * 8.0 * side),
        ];
        for (middle, reach) in swings {
            let body = (
                Swing(middle, reach),
                RigidBody::KinematicPositionBased,
                DynamicObstacle::default(),
            );
            commands
                .spawn((body, slab(middle, Vec3::new(3.0, 2.0, 3.0), Color::srgb_u8(213, 94, 0))));
        }
    }
    commands.spawn(CostZone::circle(5.0, 10.0).with_height(3.0));
}

pub fn swing(mut obstacles: Query<(&Swing, &mut Transform)>, time: Res<Time>) {
    for (Swing(middle, reach), mut transform) in &mut obstacles {
        transform.translation = middle + reach * (time.elapsed_secs() * 0.12).sin();
    }
}

pub fn move_danger(
    mut zone: Single<&mut Transform, With<CostZone>>,
    stretch: Res<Stretch>,
    time: Res<Time>,
) {
    zone.translation = stretch.of(-22.0, BANK, 8.0 * (time.elapsed_secs() * 0.1).cos());
}
