//! Whatever lies over the floors and is not the same for every filter.

use std::fmt;

use super::{
    gate::GateId,
    links::LinkId,
    snapshot::Snapshot,
    zone::{Zone, ZoneId},
};
use crate::{
    lattice::{bounds::Bounds, rect::CellRect},
    settings::{key::Key, profile::Profile},
};

/// Something that a key may be needed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Lockable {
    /// A gate.
    Gate(GateId),
    /// A zone.
    Zone(ZoneId),
    /// A link.
    Link(LinkId),
}

/// What stops one filter and not another. It displays as a phrase, such as "locked: needs key red".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lock {
    /// The gate, the zone or the link.
    pub on: Lockable,
    /// The key that it needs. `None` for a gate that a walker has given up on.
    pub key: Option<Key>,
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.key {
            Some(key) => write!(f, "locked: needs key {key}"),
            None => f.write_str("a gate that did not open"),
        }
    }
}

impl Snapshot {
    /// The zones and the leaves that may bear on some columns, whoever they stop.
    pub fn zones_near(
        &self,
        columns: CellRect,
        body: &Profile,
    ) -> impl Iterator<Item = (Zone, Lock)> {
        let near = columns.grown(self.settings.rim() + 1).bounds(
            self.settings.cell_size,
            f32::MIN,
            f32::MAX,
        );
        let zones = self.zones.meeting(near).map(|(id, zone)| {
            (*zone, Lock { on: Lockable::Zone(ZoneId(id)), key: zone.unless_key })
        });
        zones.chain(self.gates.near(near).into_iter().flat_map(move |(id, gate)| {
            gate.zones(body).map(move |zone| (zone, Lock { on: Lockable::Gate(id), key: gate.key }))
        }))
    }

    /// Boxes that hold whatever a key for it would change.
    pub fn boxes_of(&self, lockable: Lockable) -> Vec<Bounds> {
        match lockable {
            Lockable::Gate(id) => self
                .gates
                .get(id)
                .into_iter()
                .flat_map(|gate| &gate.leaves)
                .map(|leaf| leaf.bounds())
                .collect(),
            Lockable::Zone(id) => self.zones.get(id.0).map(Zone::bounds).into_iter().collect(),
            Lockable::Link(id) => self
                .links
                .get(id.0)
                .into_iter()
                .flat_map(|link| link.surroundings(&self.settings))
                .collect(),
        }
    }
}
