//! Many walkers, who keep clear of one another.

pub mod anticipation;
pub mod at_links;
pub mod bins;
pub mod bottleneck;
pub mod conduct;
pub mod contact;
pub mod cram;
pub mod cruise;
pub mod cruise_plan;
#[cfg(test)]
mod cruise_tests;
pub mod detours;
pub mod formation;
pub mod give_way;
pub mod gridlock;
pub mod impasse;
pub mod lane;
pub mod lane_choice;
pub mod link_turns;
pub mod making_room;
pub mod member;
pub mod neighbors;
pub mod open_leg;
pub mod outlook;
pub mod presence;
pub mod refuge;
pub mod retreat;
pub mod roster;
pub mod standing;
pub mod stay;
pub mod stir;
pub mod stride;
pub mod tide;
mod uprooted;
pub mod walker;
pub mod wriggle;
