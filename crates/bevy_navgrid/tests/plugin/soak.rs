//! Everything at once, at random, for as long as `NAVGRID_SOAK_FRAMES` says.

use std::{alloc::System, collections::HashMap};

use bevy::ecs::schedule::ScheduleLabel;
use fastrand::Rng;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::{
    random_levels::{between, fitting, place},
    support::*,
};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const CHECK_EVERY: u32 = 500;
/// Bytes by which the heap differs with what happens to be in the game.
const HEAP_NOISE: usize = 256 << 10;

fn spawn_something(game: &mut Game, random: &mut Rng) -> Entity {
    let (here, there) = (place(random), place(random));
    let pose = Transform::from_translation(here);
    match random.u32(..9) {
        8 => fitting(game, random),
        0 | 1 => game.spawn(obstacle(standing(
            here,
            Vec3::new(between(random, 0.1, 4.0), 1.5, between(random, 0.1, 2.0)),
        ))),
        2 => game.spawn((
            CostZone::circle(
                between(random, 0.5, 2.5),
                [Cost::Impassable, Cost::Times(0.5), Cost::Times(4.0)][random.usize(..3)],
            ),
            pose,
        )),
        3 => game.spawn(NavLink::one_way(here, there).with_cost(between(random, 0.0, 20.0))),
        4 | 5 => game.agent(here, there),
        _ => game.spawn(PathRequest::new(here, there).with_priority(
            [Priority::Critical, Priority::Normal, Priority::Low][random.usize(..3)],
        )),
    }
}

/// Checks that each held path is either reported or still walkable, and each request answered once.
fn check(game: &mut Game, asked: &mut HashMap<Entity, usize>) -> usize {
    game.assert_same_as_fresh();
    let body = game.view().profile().clone();
    let mut swept = 0;
    for (&asker, &since) in asked.iter() {
        let is_outcome = |event: &&(Entity, Seen, u32)| {
            event.0 == asker && matches!(event.1, Seen::Found | Seen::Failed(_))
        };
        assert_eq!(game.log().events[since..].iter().filter(is_outcome).count(), 1);
        let Some(path) = game.world().get::<NavPath>(asker).cloned() else { continue };
        assert_eq!(path.is_blocked(), !game.view().is_path_open(&path));
        if path.is_blocked() {
            assert!(game.events(asker).contains(&Seen::Blocked));
            continue;
        }
        let mut first = 0;
        for last in path.links().iter().map(|link| link.point).chain([path.points().len() - 1]) {
            game.sweep(&path.points()[first..=last], &body).unwrap();
            first = last + 1;
        }
        swept += 1;
    }
    asked.clear();
    let stats = game.stats();
    assert_eq!(stats.requests, stats.answered() + stats.cancelled);
    let mut log = game.world_mut().resource_mut::<Log>();
    (log.events, log.changes, log.warnings) = default();
    swept
}

fn heap_bytes() -> usize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

fn median(bytes: &[usize]) -> usize {
    let mut sorted = bytes.to_vec();
    sorted.sort_unstable();
    sorted[sorted.len() / 2]
}

#[test]
fn a_game_that_changes_everything_keeps_the_promises() {
    // Another test's memory would be counted too.
    if is_alone() {
        soak(PostUpdate, 8);
    }
}

#[test]
fn so_does_one_that_navigates_on_a_fixed_schedule() {
    if is_alone() {
        soak(FixedUpdate, 9);
    }
}

fn soak(schedule: impl ScheduleLabel + Clone, seed: u64) {
    let frames: u32 =
        std::env::var("NAVGRID_SOAK_FRAMES").map_or(3000, |count| count.parse().unwrap());
    let plugin = NavGridPlugin::default().with_sync_schedule(schedule.clone());
    let mut game = Game::with_plugins((physics(), plugin.with_agent_schedule(schedule)));
    game.spawn(floor(20.0));
    // The fixed area cuts through it.
    game.spawn(ramp(at(2.0, -8.0), Vec3::new(8.0, 1.5, -8.0), 3.0));
    game.divide(&[(-5.0, 2.0), (5.0, 3.0)]);
    let (mut random, mut things, mut asked) = (Rng::with_seed(seed), Vec::new(), HashMap::new());
    let (mut swept, mut grid_bytes, mut heap) = (0, Vec::new(), Vec::new());
    for frame in 1..=frames {
        let (index, seen) = (random.usize(..things.len().max(1)), game.log().events.len());
        match random.u32(..200) {
            0 => game.settings().grid.cell_size = [0.2, 0.25, 0.5][random.usize(..3)],
            1 => game.settings().grid.profiles[0].radius = between(&mut random, 0.2, 0.6),
            2 => game.settings().execution.inline ^= true,
            3 => {
                let cut = Bounds::new(Vec3::new(-10.0, -0.5, -10.0), Vec3::new(10.0, 0.5, 10.0));
                game.settings().scan.area =
                    [ScanArea::Auto, ScanArea::Fixed(cut)][random.usize(..2)];
            }
            _ if things.len() < 40 => {
                things.push(spawn_something(&mut game, &mut random));
                asked.extend(
                    things
                        .last()
                        .filter(|new| game.entity(**new).contains::<PathRequest>())
                        .map(|new| (*new, seen)),
                );
            }
            4..60 => {
                asked.remove(&things[index]);
                game.entity(things.swap_remove(index)).despawn();
            }
            _ => {
                let (mut thing, there) = (game.entity(things[index]), place(&mut random));
                if let Some(mut request) = thing.get_mut::<PathRequest>() {
                    request.query.goal = there;
                    asked.insert(things[index], seen);
                } else if thing.contains::<NavAgent>() {
                    thing.insert(NavTarget::point(there));
                } else if !thing.contains::<NavLink>() {
                    let mut transform = thing.get_mut::<Transform>().unwrap();
                    transform.translation = there.with_y(transform.translation.y);
                }
            }
        }
        game.step();
        if frame % CHECK_EVERY == 0 {
            swept += check(&mut game, &mut asked);
            let agents =
                things.iter().filter(|thing| game.world().get::<NavAgent>(**thing).is_some());
            assert!(
                agents
                    .map(|agent| game.position(*agent))
                    .all(|place| place.abs().max_element() < 10.0)
            );
            grid_bytes.push(game.grid().snapshot().memory_use().total());
            heap.push(heap_bytes() - game.grid().snapshot().memory_use().total());
        }
    }
    println!(
        "{swept} paths swept; {:?}\ngrid bytes: {grid_bytes:?}\nother heap: {heap:?}",
        game.stats()
    );
    assert!(swept > 0 && grid_bytes.iter().all(|bytes| *bytes < 1 << 20));
    // The first quarter brings every buffer to its size. Over a million frames, a byte a frame shows.
    let quarter = heap.len() / 4;
    let (early, late) = (median(&heap[quarter..2 * quarter]), median(&heap[3 * quarter..]));
    assert!(late < early + HEAP_NOISE, "the heap grew from {early} to {late}");
    let most_early = heap[..2 * quarter].iter().max().unwrap();
    assert!(heap[2 * quarter..].iter().all(|bytes| *bytes < most_early + most_early / 4));
}
