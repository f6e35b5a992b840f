//! A camera that circles a point.

use bevy::{
    core_pipeline::tonemapping::Tonemapping,
    input::mouse::{AccumulatedMouseScroll, MouseScrollUnit},
    prelude::*,
};
use bevy_navgrid::prelude::*;

/// Where the camera looks from.
#[derive(Resource, Clone, Copy, Debug)]
pub struct Orbit {
    /// The point that it circles.
    pub focus: Vec3,
    /// Metres from there.
    pub distance: f32,
    /// Radians about Y.
    pub yaw: f32,
    /// Radians down from level.
    pub pitch: f32,
}

impl Orbit {
    /// From the front and above.
    pub fn around(focus: Vec3, distance: f32) -> Self {
        Self { focus, distance, yaw: 0.3, pitch: 0.9 }
    }
}

/// The agent that the camera keeps to, until the player pans.
#[derive(Resource, Default)]
struct Followed(Option<Entity>);

pub fn plugin(app: &mut App) {
    app.insert_resource(Orbit::around(Vec3::ZERO, 40.0))
        .add_systems(Startup, spawn_camera)
        .init_resource::<Followed>()
        .add_systems(Update, (follow, steer_camera).chain())
        .add_observer(
            |look: On<LookAtAgent>, mut followed: ResMut<Followed>, mut orbit: ResMut<Orbit>| {
                (followed.0, orbit.distance) = (Some(look.entity), orbit.distance.min(25.0));
            },
        );
}

fn spawn_camera(mut commands: Commands) {
    let lens = PerspectiveProjection { fov: 0.6, far: 50_000.0, ..default() };
    commands.spawn((Camera3d::default(), Projection::from(lens), Tonemapping::None));
}

fn follow(
    mut followed: ResMut<Followed>,
    mut orbit: ResMut<Orbit>,
    places: Query<&GlobalTransform>,
    buttons: Res<ButtonInput<MouseButton>>,
    debug: Res<NavGridDebug>,
    time: Res<Time<Real>>,
) {
    followed.0.take_if(|agent| buttons.pressed(MouseButton::Middle) || debug.agent != Some(*agent));
    if let Some(place) = followed.0.and_then(|agent| places.get(agent).ok()) {
        orbit.focus.smooth_nudge(&place.translation(), 8.0, time.delta_secs());
    }
}

fn steer_camera(
    mut orbit: ResMut<Orbit>,
    mut camera: Single<&mut Transform, With<Camera3d>>,
    mut last_cursor: Local<Option<Vec2>>,
    window: Single<&Window>,
    buttons: Res<ButtonInput<MouseButton>>,
    scroll: Res<AccumulatedMouseScroll>,
) {
    let before = std::mem::replace(&mut *last_cursor, window.cursor_position());
    let moved = before.zip(*last_cursor).map_or(Vec2::ZERO, |(before, now)| now - before);
    let is_dragged = |button: MouseButton| buttons.pressed(button) && !buttons.just_pressed(button);
    if is_dragged(MouseButton::Right) {
        orbit.yaw -= moved.x * 0.006;
        orbit.pitch = (orbit.pitch + moved.y * 0.006).clamp(0.05, 1.55);
    }
    if is_dragged(MouseButton::Middle) {
        let pan = Quat::from_rotation_y(orbit.yaw)
            * Vec3::new(moved.x, 0.0, moved.y)
            * orbit.distance
            * 0.001;
        orbit.focus -= pan;
    }
    let notches =
        if scroll.unit == MouseScrollUnit::Line { scroll.delta.y } else { scroll.delta.y / 40.0 };
    orbit.distance = (orbit.distance * 0.9_f32.powf(notches)).clamp(2.0, 20_000.0);
    camera.rotation = Quat::from_euler(EulerRot::YXZ, orbit.yaw, -orbit.pitch, 0.0);
    // Aimed a little to the right, so that the level is centred beside the inspector.
    camera.translation = orbit.focus + (*camera.back() + camera.right() * 0.11) * orbit.distance;
}
