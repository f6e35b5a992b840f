//! Finds out which engine the game runs, and warns if the plugin was set up for another.

use bevy::prelude::*;

use super::{BACKENDS, contract::Backend};
use crate::{
    schedule::{NavSchedules, Step},
    steps::AppSteps,
    warning::Warnings,
};

/// What a game writes to use an engine. It is known even if the engine's feature is off.
#[derive(Debug, PartialEq)]
pub struct Usage {
    pub name: &'static str,
    feature: &'static str,
    /// Its own plugin, and ours.
    plugin: &'static str,
    constructor: &'static str,
}

pub const RAPIER: Usage = Usage {
    name: "Rapier",
    feature: "rapier",
    plugin: "RapierPhysicsPlugin::<NoUserData>::default()",
    constructor: "NavGridPlugin::new(settings)",
};

pub const AVIAN: Usage = Usage {
    name: "Avian",
    feature: "avian",
    plugin: "PhysicsPlugins::default()",
    constructor: "NavGridPlugin::avian(settings)",
};

/// What the game has asked the plugin to scan.
#[derive(Clone, Copy)]
pub enum Choice {
    Engine(&'static dyn Backend),
    /// A tile map, or its own geometry.
    NoEngine,
    /// The default, in a build that has no engine.
    Nothing,
}

/// The engine that moves characters and gives targets and gates their shapes.
#[derive(Resource)]
struct Serving(ServedBy);

/// The systems in which the engine of this name does that.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ServedBy(pub &'static str);

pub fn install(app: &mut App, schedules: NavSchedules, choice: Choice) {
    // Characters and targets with colliders work on a tile map too.
    let candidates = match choice {
        Choice::Engine(backend) => vec![backend],
        _ => BACKENDS.to_vec(),
    };
    candidates.iter().for_each(|backend| backend.serve_agents(app, schedules));
    // A condition costs time in every frame, so one engine alone has none.
    if candidates.len() > 1 {
        let sets = Vec::from_iter(candidates.iter().map(|backend| ServedBy(backend.usage().name)));
        for step in [Step::ReadPhysics, Step::DriveControllers, Step::Leaves] {
            for (index, &set) in sets.iter().enumerate() {
                let is_chosen = move |serving: Option<Res<Serving>>| {
                    serving.is_some_and(|serving| serving.0 == set)
                };
                app.configure_step(step, set.run_if(is_chosen));
                // Only one runs, but a schedule that forbids an open order cannot know.
                for &other in &sets[..index] {
                    app.configure_step(step, set.ambiguous_with(other));
                }
            }
        }
    }
    // By now the other plugins are there, whatever their order.
    app.add_systems(Startup, move |world: &mut World| {
        let running = candidates.iter().find(|backend| backend.is_running(world));
        if let Some(backend) = running.or(candidates.first()) {
            world.insert_resource(Serving(ServedBy(backend.usage().name)));
        }
        let warning = match choice {
            Choice::Engine(backend) if running.is_none() => advice(world, Some(backend.usage())),
            Choice::Nothing => advice(world, None),
            _ => None,
        };
        if let Some(text) = warning {
            world.resource_mut::<Warnings>().always(text);
        }
    });
}

/// Whether the types of a crate that we may not depend on are registered.
fn has_types_of(world: &World, prefix: &str) -> bool {
    world.get_resource::<AppTypeRegistry>().is_some_and(|registry| {
        registry.read().iter().any(|known| known.type_info().type_path().starts_with(prefix))
    })
}

fn has_schedule(world: &World, name: &str) -> bool {
    world.resource::<Schedules>().iter().any(|(label, _)| format!("{label:?}") == name)
}

/// The 3D engine that runs. One whose feature is off is known by its traces.
fn running_engine(world: &World) -> Option<&'static Usage> {
    let built = |usage: &Usage| BACKENDS.iter().find(|backend| backend.usage() == usage);
    let traces = [
        (&AVIAN, has_schedule(world, "SubstepSchedule") && !has_types_of(world, "avian2d::")),
        (&RAPIER, has_types_of(world, "bevy_rapier3d::")),
    ];
    let runs = |(usage, has_traces): &(&Usage, bool)| {
        built(usage).map_or(*has_traces, |backend| backend.is_running(world))
    };
    traces.into_iter().find(runs).map(|(usage, _)| usage)
}

/// For a game whose `chosen` engine does not run.
fn advice(world: &World, chosen: Option<&Usage>) -> Option<String> {
    let scanned = chosen.map_or("nothing".into(), |usage| format!("{}'s colliders", usage.name));
    if let Some(running @ Usage { name, feature, constructor, .. }) = running_engine(world) {
        let manifest = if BACKENDS.iter().any(|backend| backend.usage() == running) {
            String::new()
        } else {
            format!(
                ", and give `bevy_navgrid` `default-features = false, features = [\"{feature}\"]` \
                 in Cargo.toml"
            )
        };
        return Some(format!(
            "{name} is in the app, but `NavGridPlugin` scans {scanned}; add it as \
             `{constructor}`{manifest}"
        ));
    }
    let Usage { name, plugin, .. } = chosen?;
    Some(if has_types_of(world, "avian2d::") || has_types_of(world, "bevy_rapier2d::") {
        format!(
            "the app has 2D physics, but `NavGridPlugin` scans {scanned} in 3D; add it as \
             `NavGridPlugin::tile_map(settings).with_plane(NavPlane::xy())`"
        )
    } else {
        format!("{name}'s plugin is missing; add `app.add_plugins({plugin});`")
    })
}
