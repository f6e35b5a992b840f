//! Colours that colour-blind eyes can tell apart: Okabe and Ito's set, and a ramp that brightens.

use bevy::prelude::*;
use bevy_egui::egui::{Color32, Ui, Visuals};
use navgrid::Refusal;

use crate::agent::motion::NavAgentState;

pub const ORANGE: Color = Color::srgb_u8(230, 159, 0);
pub const SKY: Color = Color::srgb_u8(86, 180, 233);
pub const GREEN: Color = Color::srgb_u8(0, 158, 115);
pub const YELLOW: Color = Color::srgb_u8(240, 228, 66);
pub const BLUE: Color = Color::srgb_u8(0, 114, 178);
pub const VERMILION: Color = Color::srgb_u8(213, 94, 0);
pub const PURPLE: Color = Color::srgb_u8(204, 121, 167);
pub const GREY: Color = Color::srgb_u8(130, 130, 130);
pub const BLACK: Color = Color::srgb_u8(20, 20, 20);
pub const WHITE: Color = Color::WHITE;

/// Paler than the rest, and for nothing but expanded nodes.
pub const MINT: Color = Color::srgb_u8(170, 255, 215);

/// Purple is left to links.
pub const REGIONS: [Color; 6] = [SKY, ORANGE, GREEN, YELLOW, BLUE, VERMILION];

pub const WALKABLE: Color = BLUE;
/// The refusals that are drawn. The others lie where they cannot be seen, or were not scanned.
pub const REFUSALS: [(Refusal, Color); 7] = [
    (Refusal::NearWall, ORANGE),
    (Refusal::NearEdge, YELLOW),
    (Refusal::TooSteep, VERMILION),
    (Refusal::LowCeiling, PURPLE),
    (Refusal::OnObstacle, GREY),
    (Refusal::Impassable, BLACK),
    (Refusal::Locked, WHITE),
];

pub const STATES: [(NavAgentState, &str, Color); 11] = [
    (NavAgentState::Idle, "idle", GREY),
    (NavAgentState::Waiting, "waiting", WHITE),
    (NavAgentState::Moving, "moving", SKY),
    (NavAgentState::OnLink, "on a link or riding", PURPLE),
    (NavAgentState::Riding, "on a link or riding", PURPLE),
    (NavAgentState::AtGate, "at a gate or a platform", ORANGE),
    (NavAgentState::AtPlatform, "at a gate or a platform", ORANGE),
    (NavAgentState::Arrived, "arrived", GREEN),
    (NavAgentState::HeldBack, "held back", YELLOW),
    (NavAgentState::Unreachable, "unreachable", BLACK),
    (NavAgentState::Stuck, "stuck", VERMILION),
];

pub fn of_state(state: NavAgentState) -> Color {
    STATES.iter().find(|entry| entry.0 == state).map_or(GREY, |entry| entry.2)
}

/// From a slight jam at 0 to a bad one at 1.
pub fn of_jam(share: f32) -> Color {
    YELLOW.mix(&VERMILION, share.min(1.0))
}

/// From dark violet at 0 to yellow at 1.
pub fn ramp(share: f32) -> Color {
    const STOPS: [Color; 5] = [
        Color::srgb_u8(36, 34, 92),
        Color::srgb_u8(59, 82, 139),
        Color::srgb_u8(33, 145, 140),
        Color::srgb_u8(94, 201, 98),
        Color::srgb_u8(253, 231, 37),
    ];
    let along = if share > 0.0 { share.min(1.0) * 4.0 } else { 0.0 };
    let stop = (along as usize).min(3);
    STOPS[stop].mix(&STOPS[stop + 1], along - stop as f32)
}

/// Multipliers from a half to eight span the ramp.
pub fn of_cost(multiplier: f32) -> Color {
    ramp((multiplier.log2() + 1.0) / 4.0)
}

pub fn to_egui(color: Color) -> Color32 {
    let [red, green, blue] = color.to_srgba().to_u8_array_no_alpha();
    Color32::from_rgb(red, green, blue)
}

/// egui's own grey is hard to read over a level. A game's own theme is left alone.
pub fn brighten_text(ui: &mut Ui) {
    let (visuals, usual) = (ui.visuals_mut(), Visuals::dark().widgets);
    if visuals.widgets.noninteractive.fg_stroke == usual.noninteractive.fg_stroke {
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
    }
}
