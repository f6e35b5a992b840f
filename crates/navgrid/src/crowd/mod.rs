//! Many walkers, who keep clear of one another.

pub mod avoid;
pub mod motion;
pub mod neighbors;
