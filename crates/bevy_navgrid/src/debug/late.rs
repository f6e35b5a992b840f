//! Adds the plugins that the view needs, if the game has not.

use bevy::prelude::*;

/// Adds a plugin during `finish`, when Bevy would no longer finish it.
pub(crate) fn add_late<P: Plugin + Default>(app: &mut App) {
    if !app.is_plugin_added::<P>() {
        app.add_plugins(P::default());
        P::default().finish(app);
    }
}
