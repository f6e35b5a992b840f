//! Peers in lockstep that differ in all that must not matter, and roll back at random.

use bevy::ecs::{
    entity_disabling::Disabled,
    schedule::{LogLevel, MultiThreadedExecutor, ScheduleBuildSettings, SingleThreadedExecutor},
};
use fastrand::Rng;

use crate::support::{skirmish::*, *};

const TICKS: u64 = 300;

#[derive(Component)]
struct Marker<const NTH: u8>;

/// One that `has_view` draws the grid, for a filter that it keeps changing.
fn peer(script: Script, has_view: bool) -> Game {
    let plugin = script.plugin(FixedUpdate);
    let mut game = Game::with_plugins(move |app: &mut App| {
        #[cfg(any(feature = "rapier", feature = "avian"))]
        if script.terrain == Terrain::Colliders {
            app.add_plugins(physics());
        }
        app.add_plugins(plugin.clone()).insert_resource(Time::<Fixed>::from_hz(HERTZ.into()));
        script.clone().install(app, FixedUpdate);
        #[cfg(feature = "debug")]
        if has_view {
            let tested =
                NavGridDebug::default().with_selected(PathQuery::new(at(2.0, 6.0), at(20.0, 6.0)));
            app.add_plugins((AssetPlugin::default(), NavGridDebugPlugin::new(tested)))
                .init_asset::<Mesh>();
            app.add_systems(Update, |mut view: ResMut<NavGridDebug>, log: Res<Log>| {
                view.filter = filters()[log.frame as usize / 40 % 4].clone();
            });
        }
        _ = has_view;
    });
    game.edit_schedule(FixedUpdate, |schedule| {
        schedule.set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..default()
        });
    });
    game.at_hertz(HERTZ)
}

fn tick_of(game: &Game) -> u64 {
    game.world().resource::<Script>().tick
}

fn film_of(mut game: Game) -> Film {
    game.world_mut().remove_resource().unwrap()
}

/// What the game itself has to put back.
struct Save {
    script: Script,
    places: Vec<(Entity, Transform, bool)>,
    navigation: NavSnapshot,
}

impl Save {
    fn take(world: &mut World) -> Self {
        let mut all = world.query_filtered::<(Entity, &Transform, Has<Disabled>), With<Number>>();
        let places =
            all.iter(world).map(|(entity, place, is_off)| (entity, *place, is_off)).collect();
        Self {
            script: world.resource::<Script>().clone(),
            places,
            navigation: NavSnapshot::take(world),
        }
    }

    fn restore(&self, world: &mut World) {
        for (entity, ..) in Self::take(world).places {
            match self.places.iter().find(|old| old.0 == entity) {
                None => _ = world.despawn(entity),
                Some((_, place, false)) if world.get::<NavAgent>(entity).is_none() => {
                    world.entity_mut(entity).insert(*place).remove::<Disabled>();
                }
                Some(_) => {}
            }
        }
        world.insert_resource(self.script.clone());
        self.navigation.restore(world);
    }
}

/// What one player does and sees, and the others know nothing of.
fn fidget(game: &mut Game, random: &mut Rng) {
    let mut spare = Vec::from_iter((0..random.usize(..20)).map(|_| game.spawn(())));
    random.shuffle(&mut spare);
    spare.into_iter().for_each(|entity| game.entity(entity).despawn());
    for entity in numbered(game.world_mut()).into_values() {
        match random.u8(..16) {
            0 => _ = game.entity(entity).insert(Marker::<0>),
            1 => _ = game.entity(entity).insert(Marker::<1>),
            2 | 3 => _ = game.entity(entity).remove::<(Marker<0>, Marker<1>)>(),
            _ => {}
        }
    }
    let preview = PathQuery::new(at(2.0, 6.0), at(20.0, 6.0))
        .with_filter(filters()[random.usize(..4)].clone());
    _ = game.grid().find_path(&preview);
    game.set_frame_time(random.f32() * 2.5 / HERTZ);
}

/// `NAVGRID_SEEDS` asks for more than one game.
fn plays_the_same(terrain: Terrain) {
    let seeds = std::env::var("NAVGRID_SEEDS").map_or(1, |count| count.parse().unwrap());
    let mut seen = Vec::new();
    for seed in 0..seeds {
        let script = Script::new(seed, terrain, 60);
        let mut plain = peer(script.clone(), false);
        plain.run_until(2 * TICKS as u32, |game| tick_of(game) >= TICKS);
        let (mut odd, mut random) = (peer(script, true), Rng::with_seed(seed));
        // Unoptimised, threads are slow, so they take only a stretch of the game.
        odd.edit_schedule(FixedUpdate, |schedule| {
            _ = schedule.set_executor(MultiThreadedExecutor::new())
        });
        let (mut saves, mut rollbacks, mut has_one_thread) = (Vec::new(), 0, false);
        while tick_of(&odd) < TICKS {
            fidget(&mut odd, &mut random);
            if tick_of(&odd) > 60 && !std::mem::replace(&mut has_one_thread, true) {
                odd.edit_schedule(FixedUpdate, |schedule| {
                    _ = schedule.set_executor(SingleThreadedExecutor::new())
                });
            }
            saves.push(Save::take(odd.world_mut()));
            odd.step();
            if random.u8(..8) == 0 {
                let now = tick_of(&odd);
                saves.truncate(saves.len().saturating_sub(random.usize(..10)).max(1));
                saves.last().unwrap().restore(odd.world_mut());
                rollbacks += 1;
                while tick_of(&odd) < now {
                    odd.world_mut().run_schedule(FixedUpdate);
                }
            }
        }
        let plain = film_of(plain);
        film_of(odd).assert_same_as(&plain, &format!("seed {seed}"));
        assert!(rollbacks > 10);
        seen.push(plain);
    }
    use NavAgentState::*;
    for state in [Waiting, OnLink, Arrived, HeldBack, AtGate, AtPlatform, Riding] {
        assert!(seen.iter().any(|film| film.has_seen(state)), "nobody was ever {state:?}");
    }
}

#[test]
fn peers_on_a_tile_map_play_the_same() {
    plays_the_same(Terrain::Tiles);
}

#[test]
#[cfg(any(feature = "rapier", feature = "avian"))]
fn peers_on_scanned_colliders_play_the_same() {
    plays_the_same(Terrain::Colliders);
}
