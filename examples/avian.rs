//! An Avian game: kinematic characters go round falling crates, through a door and up stairs.

use avian3d::prelude::*;
use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_navgrid::prelude::*;
use clap::Parser;
use navgrid_examples::{Help, Launch, Mode, Orbit, Paint, Shape, Shutter, figure, give_up};

const TERRACE: Vec3 = Vec3::new(8.0, 2.0, -4.0);
const STONE: Color = Color::srgb_u8(176, 182, 196);

/// Characters that are kinematic bodies, on a level of Avian's colliders.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    launch: Launch,
}

fn main() -> AppExit {
    (Cli::parse().launch.app("Avian"))
        .add_plugins((PhysicsPlugins::default(), NavGridPlugin::avian(default())))
        .insert_resource(Orbit::around(Vec3::X * 3.0, 40.0))
        .insert_resource(Help(&[("Click", "send them there"), ("C", "drop a crate there")]))
        .add_systems(Startup, (build_level, spawn_characters))
        .add_systems(Update, (open_door, watch, give_up("Not all are on the terrace.")))
        .add_systems(Update, send.run_if(input_just_pressed(MouseButton::Left)))
        .add_systems(Update, drop_crate.run_if(input_just_pressed(KeyCode::KeyC)))
        .run()
}

/// A box that stands on `base`.
fn block(body: RigidBody, base: Vec3, size: Vec3, color: Color) -> impl Bundle {
    (
        (body, Collider::cuboid(size.x, size.y, size.z)),
        (Shape::Block(size), Paint(color)),
        Transform::from_translation(base + Vec3::Y * size.y / 2.0),
    )
}

fn loose_crate(base: Vec3) -> impl Bundle {
    let body = block(RigidBody::Dynamic, base, Vec3::splat(1.2), Color::srgb_u8(190, 130, 70));
    (Name::new("Crate"), body, DynamicObstacle::default())
}

fn build_level(mut commands: Commands) {
    let fixed = |base: Vec3, size: Vec3| block(RigidBody::Static, base, size, STONE);
    commands.spawn((Name::new("Floor"), fixed(Vec3::NEG_Y, Vec3::new(24.0, 1.0, 16.0))));
    commands.spawn((Name::new("Terrace"), fixed(TERRACE.with_y(0.0), Vec3::new(8.0, 2.0, 8.0))));
    for step in 1..10 {
        let size = Vec3::new(3.0, 2.0 - 0.2 * step as f32, 0.35);
        commands.spawn(fixed(Vec3::new(8.0, 0.0, 0.35 * (step as f32 - 0.5)), size));
    }
    for z in [-4.5, 4.5] {
        commands.spawn((Name::new("Wall"), fixed(Vec3::Z * z, Vec3::new(0.3, 2.4, 7.0))));
    }
    let leaf = block(
        RigidBody::Static,
        Vec3::ZERO,
        Vec3::new(0.1, 2.4, 2.0),
        Color::srgb_u8(70, 130, 200),
    );
    commands.spawn((Name::new("Door"), leaf, NavGate::default().with_swing(0.0)));
    for (x, z) in [(-4.0, 0.3), (-5.5, -2.0), (4.0, 3.0)] {
        commands.spawn(loose_crate(Vec3::new(x, 2.0, z)));
    }
}

fn spawn_characters(mut commands: Commands) {
    let body = Profile::default();
    let character = |z: f32| {
        commands
            .spawn((
                figure(Vec3::new(-10.0, 1.0, z), body.radius, body.height, Color::WHITE),
                RigidBody::Kinematic,
                Collider::capsule(body.radius, body.height - 2.0 * body.radius),
                NavAgent::default().with_origin_height(body.height / 2.0),
            ))
            .id()
    };
    let characters = [-3.0, -1.0, 1.0, 3.0].map(character);
    commands.queue(OrderGroup::new(characters, TERRACE));
}

fn open_door(
    mut commands: Commands,
    doors: Query<(Entity, &NavGateStatus), Changed<NavGateStatus>>,
) {
    for (door, status) in &doors {
        match status.users.is_empty() {
            true => {
                commands.entity(door).remove::<ColliderDisabled>().insert(Visibility::Inherited)
            }
            false => commands.entity(door).insert((ColliderDisabled, Visibility::Hidden)),
        };
    }
}

fn send(mut commands: Commands, characters: Query<Entity, With<NavAgent>>, pointer: NavPointer) {
    if let Some(point) = pointer.point() {
        commands.queue(OrderGroup::new(characters, point));
    }
}

fn drop_crate(mut commands: Commands, pointer: NavPointer) {
    if let Some(point) = pointer.point() {
        commands.spawn(loose_crate(point + Vec3::Y * 4.0));
    }
}

fn watch(
    characters: Query<(&NavAgentState, &Transform)>,
    mut exit: MessageWriter<AppExit>,
    mut shutter: ResMut<Shutter>,
    mode: Res<Mode>,
    time: Res<Time>,
) {
    if characters.iter().any(|(_, place)| place.translation.x > 7.0 && place.translation.y > 1.5) {
        shutter.press();
    }
    if *mode == Mode::Headless && characters.iter().all(|one| *one.0 == NavAgentState::Arrived) {
        println!("All are on the terrace after {:.1} s.", time.elapsed_secs());
        exit.write(AppExit::Success);
    }
}
