//! From geometry to floors: cast the columns once, then filter them for each profile.
//!
//! What a scan says of a column depends only on the geometry near it, never on the window that it
//! was scanned in. That is why a partial rescan equals a fresh one.

pub mod arc;
pub mod chasm;
pub mod clearance;
pub mod columns;
pub mod cracks;
pub mod filter;
pub mod flat_map;
pub mod footing;
pub mod gaps;
pub mod geometry;
pub mod joins;
pub mod leap;
pub mod ledges;
pub mod midline;
pub mod open_ground;
pub mod passages;
pub mod passes;
pub mod raster;
pub mod refusal;
pub mod slats;
pub mod spans;
pub mod surroundings;
pub mod tile_map;
pub mod window;
