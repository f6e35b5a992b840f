//! One walker on its way to a goal, as if it were alone.

pub mod corridor;
pub mod crossing;
pub mod escape;
pub mod foothold;
pub mod gait;
pub mod gate_ahead;
pub mod gate_visit;
pub mod gates;
pub mod goal;
pub mod keep_out;
pub mod motion;
pub mod navigator;
pub mod planner;
pub mod progress;
pub mod pursuit;
pub mod recovery;
pub mod review;
pub mod saved;
pub mod situation;
pub mod state;
pub mod steering;
pub mod withdrawal;
