//! What the plugin puts into the game's schedules.

use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel};

use crate::support::*;

/// Left out are the schedules of Bevy's transform systems, which are ambiguous among themselves, and `Startup`,
/// where the order is of no account.
fn forbid_open_orders(game: &mut Game) {
    let left_out = [Startup.intern(), PostUpdate.intern(), PostStartup.intern()];
    for (_, schedule) in game.world_mut().resource_mut::<Schedules>().iter_mut() {
        if !left_out.contains(&schedule.label()) {
            schedule.set_build_settings(ScheduleBuildSettings {
                ambiguity_detection: LogLevel::Error,
                ..default()
            });
        }
    }
}

fn on_tiles() -> NavGridPlugin {
    NavGridPlugin::tile_map(settings())
}

/// Why a schedule cannot be built, or how many systems it has.
fn build(game: &mut Game, label: impl ScheduleLabel) -> Result<usize, String> {
    game.world_mut().schedule_scope(label, |world, schedule| {
        schedule.initialize(world).map_err(|error| error.to_string(schedule.graph(), world))?;
        Ok(schedule.systems_len())
    })
}

#[cfg(any(feature = "rapier", feature = "avian"))]
#[test]
fn our_systems_have_one_order() {
    let plugin = NavGridPlugin::default();
    for plugin in [plugin.clone(), plugin.with_agent_schedule(Update).with_sync_schedule(Update)] {
        let mut game = Game::with_plugins(plugin);
        forbid_open_orders(&mut game);
        game.spawn(floor(20.0));
        let agent = game.agent(A, B);
        game.walk(agent, 3000);
    }
}

#[test]
fn a_phase_is_one_system_that_is_at_odds_with_none_of_the_game() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Own;
    let mut game = Game::with_plugins(on_tiles().with_agent_schedule(Own).with_sync_schedule(Own));
    game.add_systems(Own, |_: Res<Time>| {});
    forbid_open_orders(&mut game);
    // All but `Carry`, and the game's own.
    assert_eq!(build(&mut game, Own), Ok(5 + 1));
}

#[test]
fn in_lockstep_bevy_can_tell_the_game_of_an_open_order() {
    let verdict = |is_ordered: bool| {
        let mut game = Game::with_plugins(on_tiles().in_lockstep(FixedUpdate));
        let input = (|_: Query<&mut NavTarget>| {}).into_configs();
        game.add_systems(
            FixedUpdate,
            if is_ordered { input.before(NavGridSystems::Agents) } else { input },
        );
        forbid_open_orders(&mut game);
        build(&mut game, FixedUpdate)
    };
    assert!(verdict(true).is_ok() && verdict(false).is_err(), "{:?}", verdict(true));
}
