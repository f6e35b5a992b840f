//! Settings in RON files.

mod file;
mod help;
mod locate;
mod plugin;
mod save;

pub use self::{
    file::{RonError, RonFile, RonReader},
    plugin::{NavGridSettingsFile, NavGridSettingsPlugin},
};
#[cfg(feature = "inspector")]
pub(crate) use self::{help::help_for, plugin::SettingsSource};
