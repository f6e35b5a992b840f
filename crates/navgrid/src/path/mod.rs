//! From a query to a path: settle the ends, search, smooth.

pub mod builder;
pub mod find;
pub mod flight;
pub mod gates;
pub mod result;
pub mod shared;
pub mod smooth;
pub mod tighten;
pub mod to_any;
pub mod validity;
pub mod waypoint;
