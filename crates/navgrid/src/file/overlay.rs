//! Zones, links and gates as version 1 has them. These records stay as they are when the types grow.

use glam::{IVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{
    error::InputError,
    graph::{
        found_links::{FoundLink, MOST_LANES},
        gate::Gate,
        links::{Link, LinkId},
        zone::{Footprint, Zone},
    },
    lattice::{panel::Panel, rect::CellRect},
    scan::{
        arc::{LinkArc, LinkKind, Pace},
        ledges::leap_margin,
    },
    settings::{
        area::Cost,
        grid::GridSettings,
        key::{Key, KeyParts},
    },
};

/// A panel's middle, size and yaw.
type PanelRecord = (Vec3, Vec3, f32);

#[derive(Serialize, Deserialize)]
pub struct ZoneRecord {
    center: Vec3,
    /// A radius, or the length and the width.
    size: (f32, Option<f32>),
    yaw: f32,
    height: f32,
    /// `None` is impassable.
    cost: Option<f32>,
    key: Option<KeyParts>,
}

impl ZoneRecord {
    pub fn of(&Zone { center, footprint, yaw, height, cost, unless_key }: &Zone) -> Self {
        let size = match footprint {
            Footprint::Circle(radius) => (radius, None),
            Footprint::Rectangle(size) => (size.x, Some(size.y)),
        };
        Self {
            center,
            size,
            yaw,
            height,
            cost: Some(cost.multiplier()).filter(|cost| cost.is_finite()),
            key: unless_key.map(Key::to_parts),
        }
    }

    pub fn to_zone(&self) -> Result<Zone, InputError> {
        let &Self { center, size: (length, width), yaw, height, cost, key } = self;
        let footprint = width.map_or(Footprint::Circle(length), |width| {
            Footprint::Rectangle(Vec2::new(length, width))
        });
        let zone = Zone {
            center,
            footprint,
            yaw,
            height,
            cost: cost.map_or(Cost::Impassable, Cost::Times),
            unless_key: key.map(Key::from_parts),
        };
        zone.validate().map(|()| zone)
    }
}

#[derive(Serialize, Deserialize)]
pub struct LinkRecord {
    ends: [Vec3; 2],
    two_way: bool,
    cost: Option<f32>,
    profiles: Vec<String>,
    key: Option<KeyParts>,
    width: f32,
}

impl LinkRecord {
    pub fn of(link: &Link) -> Self {
        let Link { start, end, two_way, cost, profiles, key, width } = link.clone();
        Self { ends: [start, end], two_way, cost, profiles, key: key.map(Key::to_parts), width }
    }

    pub fn into_link(self, settings: &GridSettings) -> Result<Link, InputError> {
        let Self { ends: [start, end], two_way, cost, profiles, key, width } = self;
        // A link outlives a profile that it names, and is then for nobody.
        let link = Link {
            start,
            end,
            two_way,
            cost,
            profiles: Vec::new(),
            key: key.map(Key::from_parts),
            width,
        };
        link.validate(settings).map(|()| Link { profiles, ..link })
    }
}

#[derive(Serialize, Deserialize)]
pub struct GateRecord {
    doorway: PanelRecord,
    sweep: PanelRecord,
    leaves: Vec<PanelRecord>,
    key: Option<KeyParts>,
    swing: f32,
    patience: f32,
}

impl GateRecord {
    pub fn of(gate: &Gate) -> Self {
        let record = |panel: &Panel| (panel.center, panel.size, panel.yaw);
        let &Gate { ref doorway, ref leaves, key, swing, patience, ref sweep } = gate;
        Self {
            doorway: record(doorway),
            sweep: record(sweep),
            leaves: leaves.iter().map(record).collect(),
            key: key.map(Key::to_parts),
            swing,
            patience,
        }
    }

    pub fn into_gate(self) -> Result<Gate, InputError> {
        let panel = |(center, size, yaw)| Panel { center, size, yaw };
        let Self { doorway, sweep, leaves, key, swing, patience } = self;
        let leaves = leaves.into_iter().map(panel).collect();
        let gate = Gate {
            doorway: panel(doorway),
            sweep: panel(sweep),
            leaves,
            key: key.map(Key::from_parts),
            swing,
            patience,
        };
        InputError::check_point("sweep", gate.sweep.center + gate.sweep.size + gate.sweep.yaw)?;
        gate.validate().map(|()| gate)
    }
}

#[derive(Serialize, Deserialize)]
pub struct FoundRecord {
    /// The part of its id that tells the links of one tile apart.
    number: u16,
    profile: u8,
    kind: LinkKind,
    back: Option<LinkKind>,
    /// The two ends, the apex and the pace of each.
    lanes: Vec<([Vec3; 2], f32, Pace)>,
}

impl FoundRecord {
    pub fn of(link: &FoundLink) -> Self {
        let lanes = link.lanes.iter().map(|arc| ([arc.from, arc.to], arc.apex, arc.pace)).collect();
        Self {
            number: link.id.0 as u16,
            profile: link.profile as u8,
            kind: link.kind,
            back: link.back,
            lanes,
        }
    }

    pub fn into_link(self, tile: IVec2, settings: &GridSettings) -> Result<FoundLink, InputError> {
        let Self { number, profile, kind, back, lanes } = self;
        InputError::check_range("profile", usize::from(profile), 0, settings.profiles.len() - 1)?;
        InputError::check_range("lanes", lanes.len(), 1, MOST_LANES)?;
        let reach = leap_margin(settings).map(|margin| {
            CellRect::of_tile(tile).grown(margin).bounds(settings.cell_size, -1e15, 1e15)
        });
        let is_in_reach = |(ends, apex, _): &([Vec3; 2], f32, Pace)| {
            reach.is_some_and(|reach| {
                ends.iter()
                    .all(|end| reach.contains(*end) && (-1e-3..1e3).contains(&(apex - end.y)))
            })
        };
        if !lanes.iter().all(is_in_reach) {
            return Err(InputError::new("links", "lead further than any body leaps"));
        }
        let lanes = lanes
            .into_iter()
            .map(|([from, to], apex, pace)| LinkArc { from, to, apex, pace })
            .collect();
        Ok(FoundLink {
            id: LinkId::in_tile(tile, number),
            kind,
            back,
            lanes,
            profile: profile.into(),
        })
    }
}
