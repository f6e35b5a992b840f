//! Brings egui into a game that does not have it.

use bevy::{camera::RenderTarget, prelude::*, render::RenderPlugin};
use bevy_egui::{EguiGlobalSettings, EguiPlugin, EguiPreUpdateSet, PrimaryEguiContext};

use super::late::add_late;

pub fn install(app: &mut App) {
    if app.is_plugin_added::<EguiPlugin>() || !app.is_plugin_added::<RenderPlugin>() {
        return;
    }
    add_late::<EguiPlugin>(app);
    app.world_mut().resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
    app.add_systems(PreUpdate, attach_context.before(EguiPreUpdateSet::InitContexts));
}

/// bevy_egui's own choice is the first camera for good, which may be a menu's or a minimap's.
fn attach_context(
    mut commands: Commands,
    contexts: Query<(), With<PrimaryEguiContext>>,
    cameras: Query<(Entity, &Camera, &RenderTarget)>,
) {
    if !contexts.is_empty() {
        return;
    }
    let on_screen = cameras.iter().filter(|(_, camera, target)| {
        camera.is_active && matches!(target, RenderTarget::Window(_))
    });
    if let Some((entity, ..)) =
        on_screen.max_by_key(|(_, camera, _)| (camera.viewport.is_none(), camera.order))
    {
        commands.entity(entity).try_insert(PrimaryEguiContext);
    }
}
