//! A profile with a filter: what one graph may open, and what the ground costs in it.

use super::{
    gate::{Gate, GateId},
    lock::{Lock, Lockable},
    zone::Zone,
};
use crate::settings::{area::Area, filter::NavFilter, grid::GridSettings, key::Key};

#[derive(Clone)]
pub struct Access {
    /// The profile's index in the settings.
    pub profile: usize,
    pub filter: NavFilter,
    /// Sorted.
    pub keys: Vec<Key>,
    /// The cost of each named area.
    pub multipliers: Vec<(Area, f32)>,
}

impl Access {
    pub fn new(settings: &GridSettings, profile: usize, filter: NavFilter) -> Self {
        let mut keys: Vec<Key> = filter.keys().map(Key::named).collect();
        keys.sort_unstable();
        let multipliers = settings.multipliers(&settings.profiles[profile], &filter);
        Self { profile, filter, keys, multipliers }
    }

    /// Whether it has this key, or none is needed.
    pub fn opens(&self, key: Option<Key>) -> bool {
        key.is_none_or(|key| self.keys.binary_search(&key).is_ok())
    }

    pub fn heeds(&self, zone: &Zone) -> bool {
        zone.unless_key.is_none() || !self.opens(zone.unless_key)
    }

    pub fn may_open(&self, id: GateId, gate: &Gate) -> bool {
        !self.is_stopped_by(Lock { on: Lockable::Gate(id), key: gate.key })
    }

    /// Whether the zone, or the leaves, that this lock is on count in its graph.
    pub fn is_stopped_by(&self, Lock { on, key }: Lock) -> bool {
        match on {
            Lockable::Gate(id) => {
                !self.opens(key) || self.filter.given_up().any(|gate| gate == id.0)
            }
            Lockable::Zone(_) => key.is_none() || !self.opens(key),
            Lockable::Link(_) => !self.opens(key),
        }
    }

    /// Its multipliers that are others in `other`, which is of the same settings.
    pub fn costs_unlike(&self, other: &Self) -> impl Iterator<Item = (Area, f32)> {
        let pairs = self.multipliers.iter().zip(&other.multipliers);
        pairs.filter(|(own, other)| own != other).map(|(own, _)| *own)
    }
}
