//! The button that saves the grid.

use bevy::prelude::*;
use bevy_egui::egui;

use super::{draft::Draft, form::show_error};
use crate::asset::saved_grid::{GridSaved, SaveGrid, SavedGridSource};

/// What came of it, or `None` while it is under way.
#[derive(Resource, Default)]
pub struct LastSave(Option<Option<Result<(), String>>>);

pub fn show(world: &mut World, ui: &mut egui::Ui) {
    let name =
        world.get_resource::<SavedGridSource>().map_or("level.navgrid", |source| &source.path);
    let path = world.resource::<Draft>().assets.join(name);
    if ui
        .button("Save the grid")
        .on_hover_text(format!("Writes the world's grid to {}.", path.display()))
        .clicked()
    {
        world.insert_resource(LastSave(Some(None)));
        world.spawn(SaveGrid::to(&path)).observe(|saved: On<GridSaved>, mut commands: Commands| {
            commands.insert_resource(LastSave(Some(Some(saved.error.clone().map_or(Ok(()), Err)))));
            commands.entity(saved.entity).despawn();
        });
    }
    match &world.resource::<LastSave>().0 {
        None => {}
        Some(None) => _ = ui.label("Saving…"),
        Some(Some(Ok(()))) => _ = ui.label(format!("Saved to {}", path.display())),
        Some(Some(Err(error))) => show_error(ui, error),
    }
}
