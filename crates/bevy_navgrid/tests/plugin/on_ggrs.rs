//! Rollback under bevy_ggrs itself.

use bevy_ggrs::{LocalInputs, RollbackDespawnCommandExtension, RollbackDespawned, prelude::*};

use crate::support::{skirmish::*, *};

type Config = GgrsConfig<u8>;

const ROLLED_BACK: usize = 7;

#[derive(Resource, Default)]
struct Mismatches(u32);

/// With a `distance` of 0 it never rolls back.
fn peer(mut script: Script, distance: usize, ticks: u64, meddle: fn(&mut App)) -> Game {
    script.on_spawn = |entity| _ = entity.insert(Rollback);
    script.despawn = |world, entity| {
        world.commands().entity(entity).despawn_rollback();
        world.flush();
    };
    let mut game = Game::with_plugins(move |app: &mut App| {
        #[cfg(any(feature = "rapier", feature = "avian"))]
        if script.terrain == Terrain::Colliders {
            app.add_plugins(physics());
        }
        let session = SessionBuilder::<Config>::new()
            .with_num_players(1)
            .unwrap()
            .with_check_distance(distance);
        app.add_plugins((
            GgrsPlugin::<Config>::default(),
            script.plugin(GgrsSchedule),
            NavGridRollbackPlugin,
        ))
        .insert_resource(Session::SyncTest(session.start_synctest_session().unwrap()))
        .insert_resource(RollbackFrameRate(HERTZ as usize))
        .rollback_component_with_copy::<Transform>()
        .rollback_resource_with_clone::<Script>()
        .init_resource::<Mismatches>()
        .add_observer(|_: On<SyncTestMismatch>, mut count: ResMut<Mismatches>| count.0 += 1)
        .add_systems(ReadInputs, |mut commands: Commands| {
            commands.insert_resource(LocalInputs::<Config>([(0, 0)].into()))
        });
        script.clone().install(app, GgrsSchedule);
        meddle(app);
    })
    .at_hertz(HERTZ);
    game.run_until(2 * ticks as u32, |game| {
        game.world().resource::<Script>().tick >= ticks
            || game.world().resource::<Mismatches>().0 > 0
    });
    game
}

fn survives_the_sync_test(script: Script, ticks: u64) {
    let (mut tested, plain) =
        (peer(script.clone(), ROLLED_BACK, ticks, |_| {}), peer(script, 0, ticks, |_| {}));
    let (film, right) = (tested.world().resource::<Film>(), plain.world().resource::<Film>());
    film.assert_same_as(right, "under the sync test");
    assert_eq!(tested.world().resource::<Mismatches>().0, 0);
    assert_eq!((film.0[&50].len(), right.0[&50].len()), (ROLLED_BACK + 1, 1));
    let [first, last] = [1, ticks].map(|tick| &film.0[&tick][0].0.places);
    let walked = first.iter().filter(|old| {
        last.iter().any(|new| new.0 == old.0 && new.1.translation.distance(old.1.translation) > 2.0)
    });
    assert!(walked.count() > first.len() / 3);
    assert!(tested.log().warnings.iter().all(|warning| !warning.text.contains("NavSnapshot")));
    let world = tested.world_mut();
    assert!(world.query::<&RollbackDespawned>().iter(world).count() < 5);
}

#[test]
fn two_hundred_agents_survive_a_rollback_of_seven_ticks_on_every_tick() {
    survives_the_sync_test(Script::new(7, Terrain::Tiles, 200), 100);
}

#[test]
#[cfg(any(feature = "rapier", feature = "avian"))]
fn so_do_scans_of_buildings() {
    survives_the_sync_test(Script::new(8, Terrain::Colliders, 20), 70);
}

#[test]
fn the_sync_test_notices_an_order_that_is_given_outside_it() {
    let game = peer(Script::new(7, Terrain::Tiles, 5), ROLLED_BACK, 60, |app| {
        let once = |mut agents: Query<&mut NavAgent>, mut runs: Local<u32>| {
            *runs += 1;
            agents.iter_mut().filter(|_| *runs == 100).for_each(|mut agent| agent.speed = 1.0);
        };
        app.add_systems(GgrsSchedule, once.before(play).before(NavGridSystems::Agents));
    });
    assert!(game.world().resource::<Mismatches>().0 > 0);
}
