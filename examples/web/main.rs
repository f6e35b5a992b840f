//! The examples of the web page, in one program so that Bevy is downloaded once. `build` makes the page.

#[path = "../crowd/main.rs"]
mod crowd;
#[path = "../guards/main.rs"]
mod guards;
#[path = "../harbour.rs"]
mod harbour;
#[path = "../maze/main.rs"]
mod maze;

use bevy::prelude::*;

/// What follows the `?` in the page's address.
fn asked_for() -> Option<String> {
    cfg_select! {
        target_arch = "wasm32" => web_sys::window()?.location().search().ok(),
        _ => None,
    }
}

fn main() -> AppExit {
    match asked_for().as_deref() {
        Some("?guards") => guards::main(),
        Some("?crowd") => crowd::main(),
        Some("?harbour") => harbour::main(),
        _ => maze::main(),
    }
}
