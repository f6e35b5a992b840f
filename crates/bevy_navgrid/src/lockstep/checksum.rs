//! The figures by which peers compare their states.

use std::fmt::Write;

use bevy::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::turns::Roll;

/// Takes lines of figures, in an order that all peers share.
pub struct Ledger<'a> {
    roll: &'a Roll,
    bytes: Vec<u8>,
    /// The same lines for people, if that is wanted.
    text: Option<String>,
    figures: Vec<f64>,
}

impl<'a> Ledger<'a> {
    pub fn new(roll: &'a Roll, keeps_text: bool) -> Self {
        Self { roll, bytes: Vec::new(), text: keeps_text.then(String::new), figures: Vec::new() }
    }

    pub fn finish(self) -> (u64, String) {
        (xxh3_64(&self.bytes), self.text.unwrap_or_default())
    }

    pub fn enter<T>(
        &mut self,
        name: std::fmt::Arguments,
        value: &T,
        figures: fn(&T, &mut Vec<f64>),
    ) {
        self.figures.clear();
        figures(value, &mut self.figures);
        for figure in self.figures.iter().chain([&f64::INFINITY]) {
            // Machines differ in the bits of a NaN.
            self.bytes.extend(if figure.is_nan() { f64::NAN } else { *figure }.to_le_bytes());
        }
        if let Some(text) = &mut self.text {
            _ = writeln!(text, "{name}: {:?}", self.figures);
        }
    }

    pub fn enter_all<'v, T: 'v>(
        &mut self,
        name: &str,
        rows: impl Iterator<Item = (Entity, &'v T)>,
        figures: fn(&T, &mut Vec<f64>),
    ) {
        let mut rows = Vec::from_iter(
            rows.filter_map(|(entity, value)| Some((self.roll.turn_of(entity)?, value))),
        );
        rows.sort_unstable_by_key(|row| row.0);
        self.bytes.extend(name.as_bytes());
        for (nth, (turn, value)) in rows.into_iter().enumerate() {
            match turn.id() {
                Some(id) => self.enter(format_args!("{name} of LockstepId({id})"), value, figures),
                None => self.enter(format_args!("{name} {nth}"), value, figures),
            }
        }
    }
}

pub fn of_point(point: Vec3) -> [f64; 3] {
    point.as_dvec3().to_array()
}

/// Each half fits exactly.
pub fn of_hash(hash: u64) -> [f64; 2] {
    [(hash >> 32) as f64, f64::from(hash as u32)]
}
