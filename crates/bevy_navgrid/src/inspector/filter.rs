//! Edits a filter: an agent's, or the one that the view and the path test go by.

use std::collections::BTreeSet;

use bevy::prelude::*;
use bevy_egui::egui;
use navgrid::{Cost, NavFilter};

use super::{form::show_error, view::chosen_grid};
use crate::overlay::{gate::NavGate, link::NavLink, zone::CostZone};

/// The most of the level's keys that are listed, besides those that the filter has.
const MOST_OFFERED: usize = 64;

fn keys_in(world: &World) -> BTreeSet<&str> {
    fn of<T: Component>(world: &World, key: fn(&T) -> &Option<String>) -> Vec<&str> {
        let found = world
            .try_query::<&T>()
            .map(|mut all| all.iter(world).filter_map(|one| key(one).as_deref()).collect());
        found.unwrap_or_default()
    }
    let (gates, links) =
        (of::<NavGate>(world, |gate| &gate.key), of::<NavLink>(world, |link| &link.key));
    gates.into_iter().chain(links).chain(of::<CostZone>(world, |zone| &zone.unless_key)).collect()
}

pub fn edit_filter(edited: &mut NavFilter, world: &World, ui: &mut egui::Ui) {
    let (mut filter, grid) = (edited.clone(), chosen_grid(world));
    let names: BTreeSet<&str> =
        keys_in(world).into_iter().take(MOST_OFFERED).chain(edited.keys()).collect();
    if !names.is_empty() {
        ui.horizontal_wrapped(|ui| {
            ui.label("Keys");
            for name in names {
                let mut is_held = filter.has_key(name);
                if ui.checkbox(&mut is_held, name).changed() {
                    filter = if is_held {
                        filter.clone().with_key(name)
                    } else {
                        filter.clone().without_key(name)
                    };
                }
            }
        });
    }
    egui::CollapsingHeader::new("The filter's costs").show(ui, |ui| {
        for area in grid.settings().areas.keys() {
            ui.horizontal(|ui| edit_cost(&mut filter, area, ui));
        }
    });
    if let Err(error) = filter.validate(grid.settings()) {
        show_error(ui, error);
        if ui.button("Clear the filter").clicked() {
            filter = NavFilter::default();
        }
    }
    *edited = filter;
}

/// Costs come in steps, since each value makes a filter of its own.
fn edit_cost(filter: &mut NavFilter, area: &str, ui: &mut egui::Ui) {
    let old = filter.area_costs().find(|own| own.0 == area).map(|own| own.1);
    let name_of = |cost: Option<Cost>| match cost {
        None => "as the profile".to_owned(),
        Some(Cost::Times(multiplier)) => format!("× {multiplier}"),
        Some(_) => "impassable".to_owned(),
    };
    let mut new = old;
    egui::ComboBox::from_label(area).selected_text(name_of(old)).show_ui(ui, |ui| {
        let times = [0.5, 1.0, 2.0, 4.0, 8.0].map(|multiplier| Some(Cost::Times(multiplier)));
        for choice in [None].into_iter().chain(times).chain([Some(Cost::Impassable)]) {
            ui.selectable_value(&mut new, choice, name_of(choice));
        }
    });
    if name_of(new) != name_of(old) {
        *filter = new.map_or(filter.clone().without_area_cost(area), |cost| {
            filter.clone().with_area_cost(area, cost)
        });
    }
}
