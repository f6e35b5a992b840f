//! Scans of Parry shapes with real bodies, held to oracles that share no code with the grid.

mod bare_ground;
mod cracks;
mod leaps;
mod level;
mod oracle;
mod passages;
mod random_levels;
mod saved;
