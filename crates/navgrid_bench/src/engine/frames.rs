//! What the plugin takes out of a frame.

use bevy::prelude::*;
use bevy_navgrid::prelude::*;
use bevy_rapier3d::prelude::*;
use fastrand::Rng;

use super::{Spent, app, paced_frame, settle};
use crate::{
    measure::heap_bytes,
    table::{Report, growth_row},
};

const FRAMES: u32 = 1200;

#[derive(Resource)]
struct Town {
    side: f32,
    random: Rng,
    frame: u32,
    /// The frames that each answered request took.
    waits: Vec<f64>,
}

impl Town {
    fn somewhere(&mut self) -> Vec3 {
        Vec3::new(self.random.f32() - 0.5, 0.0, self.random.f32() - 0.5) * (self.side - 2.0)
    }
}

#[derive(Component)]
struct Circling(Vec3, f32);

#[derive(Component)]
struct AskedIn(u32);

pub fn percentile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values
        .get(((values.len() as f64 * share).ceil() as usize).saturating_sub(1))
        .copied()
        .unwrap_or(f64::NAN)
}

fn our_ms(frames: &[Spent], share: f64) -> f64 {
    percentile(frames.iter().map(|frame| frame.ours * 1e3), share)
}

fn worst_cpu_ms(frames: &[Spent]) -> f64 {
    percentile(frames.iter().map(|frame| frame.our_cpu * 1e3), 0.99)
}

/// A square floor with `count` blocks on it.
pub fn town(side: f32, count: u32, half_size: f32, extend: impl FnOnce(&mut App)) -> App {
    let (mut app, mut town) = (
        app(default(), extend),
        Town { side, random: Rng::with_seed(7), frame: 0, waits: Vec::new() },
    );
    app.world_mut().spawn((
        Collider::cuboid(side / 2.0, 0.5, side / 2.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    for _ in 0..count {
        let (place, [x, z]) =
            (town.somewhere() * 0.95, [(); 2].map(|()| half_size * (0.2 + town.random.f32())));
        app.world_mut().spawn((
            Collider::cuboid(x, 1.5, z),
            Transform::from_translation(place + Vec3::Y * 1.5),
        ));
    }
    app.insert_resource(town);
    app
}

fn circle(mut obstacles: Query<(&Circling, &mut Transform)>, time: Res<Time>) {
    for (Circling(center, phase), mut transform) in &mut obstacles {
        transform.translation =
            center + Quat::from_rotation_y(phase + time.elapsed_secs() / 2.0) * Vec3::X * 4.0;
    }
}

/// A thousand requests a second, between any two points.
fn ask(mut commands: Commands, mut town: ResMut<Town>) {
    town.frame += 1;
    for _ in (town.frame - 1) * 1000 / 60..town.frame * 1000 / 60 {
        commands.spawn((PathRequest::new(town.somewhere(), town.somewhere()), AskedIn(town.frame)));
    }
}

fn note_answer<E: EntityEvent>(
    answer: On<E>,
    mut commands: Commands,
    mut town: ResMut<Town>,
    asked: Query<&AskedIn>,
) {
    let now = town.frame;
    town.waits.extend(asked.get(answer.event_target()).map(|asked| f64::from(now - asked.0)));
    commands.entity(answer.event_target()).despawn();
}

fn send_on<E: EntityEvent>(event: On<E>, mut commands: Commands, mut town: ResMut<Town>) {
    commands.entity(event.event_target()).insert(NavTarget::point(town.somewhere()));
}

struct Rush {
    first_scan: Vec<Spent>,
    frames: Vec<Spent>,
    waits: Vec<f64>,
    agent_bytes: f64,
    moving: usize,
}

fn rush(agents: u32, side: f32) -> Rush {
    let mut app = town(side, (side * side / 100.0) as u32, 1.5, |_| {});
    let first_scan = settle(&mut app);
    let before = heap_bytes();
    app.world_mut().resource_scope(|world, mut town: Mut<Town>| {
        for index in 0..50 {
            let body = (
                Collider::cuboid(0.5, 0.5, 0.5),
                RigidBody::KinematicPositionBased,
                DynamicObstacle::default(),
            );
            world.spawn((body, Circling(town.somewhere() * 0.9 + Vec3::Y * 0.5, index as f32)));
        }
        for _ in 0..agents {
            let start = std::iter::repeat_with(|| town.somewhere())
                .find_map(|point| world.resource::<NavGrid>().default_view().nearest_point(point));
            world.spawn((
                NavAgent::default(),
                Transform::from_translation(start.unwrap_or_default()),
                NavTarget::point(town.somewhere()),
            ));
        }
    });
    app.add_systems(Update, (circle, ask))
        .add_observer(note_answer::<PathFound>)
        .add_observer(note_answer::<PathFailed>)
        .add_observer(send_on::<Arrived>)
        .add_observer(send_on::<GoalUnreachable>);
    let frames = (0..FRAMES).map(|_| paced_frame(&mut app)).collect();
    let (agent_bytes, world) = (heap_bytes() as f64 - before as f64, app.world_mut());
    let moving = world
        .query::<&NavAgentState>()
        .iter(world)
        .filter(|state| **state == NavAgentState::Moving)
        .count();
    let mut waits = std::mem::take(&mut world.resource_mut::<Town>().waits);
    waits
        .extend(world.query::<&AskedIn>().iter(world).map(|asked| f64::from(FRAMES + 1 - asked.0)));
    Rush { first_scan, frames, waits, agent_bytes, moving }
}

pub fn crowds(report: &mut Report) {
    let small = rush(1000, 128.0);
    let (median, p99, wait) = (
        our_ms(&small.frames, 0.5),
        our_ms(&small.frames, 0.99),
        percentile(small.waits.iter().copied(), 0.95),
    );
    report.figure(
        "1,000 agents, 50 moving obstacles, 1,000 requests a second, 512² cells",
        format!(
            "{median:.2} ms a frame, {p99:.2} at the 99th percentile, or {:.2} of CPU; {} agents \
             moving at the end",
            worst_cpu_ms(&small.frames),
            small.moving
        ),
    );
    report.figure("those requests", format!("95% answered within {wait} frames"));
    let longest = our_ms(&small.first_scan, 1.0);
    report.figure(
        "the first scan of that level",
        format!("at most {longest:.2} ms a frame, over {} frames", small.first_scan.len()),
    );

    // At the same density, and so with journeys three times as long.
    let large = rush(10_000, 405.0);
    let measured = format!(
        "{:.1} ms a frame, {:.1} at the 99th percentile, or {:.1} of CPU; {} moving; 95% answered \
         within {} frames",
        our_ms(&large.frames, 0.5),
        our_ms(&large.frames, 0.99),
        worst_cpu_ms(&large.frames),
        large.moving,
        percentile(large.waits.iter().copied(), 0.95),
    );
    report.figure("10,000 agents on ten times the ground", measured);
    growth_row(
        report,
        "agents",
        [small, large].map(|rush| [our_ms(&rush.frames, 0.5), rush.agent_bytes]),
    );
}

pub fn still_level(report: &mut Report) {
    let mut app = town(500.0, 50_000, 0.4, |_| {});
    let first_scan = settle(&mut app);
    let frames: Vec<Spent> = (0..300).map(|_| paced_frame(&mut app)).collect();
    let (ours, rapier) =
        frames.iter().fold((0.0, 0.0), |sum, frame| (sum.0 + frame.ours, sum.1 + frame.rapier));
    let in_ms = |total: f64| total * 1e3 / frames.len() as f64;
    report.figure(
        "nothing changing, 50,000 static colliders",
        format!("{:.3} ms a frame, beside Rapier's {:.2}", in_ms(ours), in_ms(rapier)),
    );
    let measured = format!(
        "{:.1} ms at the 99th percentile, at most {:.1}, over {} frames",
        our_ms(&first_scan, 0.99),
        our_ms(&first_scan, 1.0),
        first_scan.len()
    );
    report.figure("the first scan of those colliders", measured);
}
