//! Takes agents from one space to another: over lifts and ferries, and wherever two spaces touch.

pub mod aside;
pub mod calls;
pub mod components;
pub mod deck;
pub mod docks;
pub mod doors;
pub mod gangway;
pub mod legs;
pub mod plan;
pub mod route;
pub mod stops;
pub mod stride;
pub mod trip;
pub mod turns;
pub mod vigil;

use bevy::prelude::*;

use self::{calls::Dispatch, components::NavPlatform, docks::Docks};
use crate::{
    agent::locate::find_goals,
    schedule::Step,
    space::{Space, components::NavSpace},
    steps::AppSteps,
};

pub(crate) fn install(app: &mut App) {
    let travel = (
        docks::note_wakes,
        calls::dock_platforms,
        plan::plan_trips,
        turns::give_turns,
        doors::ask_for_gates,
        legs::guide_agents,
        aside::clear_doorways,
        calls::call_platforms,
    );
    let survey = (stops::survey_stops, stops::tell_shores);
    app.init_resource::<Docks>()
        .init_resource::<trip::Trips>()
        .init_resource::<stops::Services>()
        .add_observer(|added: On<Add, NavPlatform>, mut commands: Commands| {
            _ = commands.entity(added.entity).try_insert(Dispatch::default())
        })
        .add_observer(calls::forget_removed)
        .add_observer(|gone: On<Remove, NavSpace>, mut docks: ResMut<Docks>| {
            docks.forget(Space::of(gone.entity))
        })
        .add_to_step(Step::Route, travel.chain_ignore_deferred().after_ignore_deferred(find_goals))
        .add_to_step(Step::Platforms, survey.chain_ignore_deferred());
}
