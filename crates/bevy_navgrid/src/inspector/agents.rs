//! The page of agents that are in trouble.

use bevy::prelude::*;
use bevy_egui::egui;
use navgrid::PathQuery;

use super::{
    form::show_error,
    probe::name_of,
    state::{InspectorTab, NavGridInspector},
    view::edit_options,
};
use crate::agent::{
    components::NavAgent,
    motion::{NavAgentState, NavMotion},
};

const MOST_LISTED: usize = 100;

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    let mut query = world.query::<(Entity, &NavAgent, &NavAgentState, &NavMotion)>();
    let mut troubled: Vec<_> = query
        .iter(world)
        .filter(|(.., state, motion)| **state == NavAgentState::Stuck || motion.failure().is_some())
        .collect();
    troubled.sort_unstable_by_key(|(entity, ..)| entity.index());
    ui.label(format!(
        "{} of {} agents are stuck or have no route.",
        troubled.len(),
        query.iter(world).len()
    ));
    let mut asked = None;
    for (entity, agent, _, motion) in troubled.into_iter().take(MOST_LISTED) {
        ui.separator();
        ui.horizontal(|ui| {
            ui.strong(name_of(world, entity));
            if let Some([feet, goal]) = motion.journey
                && ui.button("Why?").on_hover_text("Try its route on the Path page").clicked()
            {
                asked = Some((PathQuery::new(feet, goal), agent.profile.clone()));
            }
        });
        show_error(ui, motion.failure().map_or("it gets nowhere".into(), ToString::to_string));
    }
    if let Some((query, profile)) = asked {
        edit_options(world, |options, _| {
            (options.enabled, options.selected, options.profile) = (true, Some(query), profile)
        });
        world.resource_mut::<NavGridInspector>().tab = InspectorTab::Path;
    }
}
