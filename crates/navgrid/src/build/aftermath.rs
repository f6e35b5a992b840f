//! What an edit means for each graph, once its floors are known.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::edit::GridEdit;
use crate::{
    graph::{
        access::Access,
        attach::links_near,
        gate::{Gate, GateId},
        links::LinkId,
        profile_graph::Graph,
        snapshot::Snapshot,
        vary::in_order,
    },
    lattice::{panel::Panel, rect::CellRect},
};

/// A gate before and after an edit.
pub(super) struct GateChange {
    pub id: GateId,
    pub old: Option<Arc<Gate>>,
    pub new: Option<Arc<Gate>>,
}

impl GateChange {
    /// The leaves that stop `access`, before and after.
    fn obstacles(&self, access: &Access) -> [&[Panel]; 2] {
        [&self.old, &self.new].map(|gate| {
            let stops = gate.as_deref().filter(|gate| !access.may_open(self.id, gate));
            stops.map_or(&[][..], |gate| &gate.leaves)
        })
    }
}

/// The part of one graph that an edit bears on.
#[derive(Default)]
pub(super) struct Aftermath {
    pub coords: Vec<IVec2>,
    /// The links whose ends have to look for their floors again.
    pub disturbed: FxHashSet<LinkId>,
    /// False if all that the edit did to this graph was to shut or lock gates.
    eases: bool,
}

impl Aftermath {
    /// Of all but the edit's gates, which is the same for every graph.
    pub fn of_ground(edit: &GridEdit, was_scanned: bool) -> Self {
        // A tile's border moves depend on the ring of columns around it.
        let coords = edit.changed.values().flat_map(|columns| columns.grown(1).tiles().cells());
        let mut disturbed = edit.edited_links.clone();
        let columns = edit.changed.values().chain(&edit.touched);
        disturbed.extend(columns.flat_map(|columns| links_near(&edit.next, *columns)));
        let coords = in_order(coords.collect());
        Self {
            eases: was_scanned || !coords.is_empty() || !disturbed.is_empty(),
            coords,
            disturbed,
        }
    }

    pub fn with_gates(&self, grid: &Snapshot, changes: &[GateChange], access: &Access) -> Self {
        let (mut coords, mut disturbed, mut eases) =
            (self.coords.clone(), self.disturbed.clone(), self.eases);
        let columns_of = |leaf: &Panel| -> CellRect { grid.columns_around(leaf.bounds()) };
        for change in changes {
            // No end of a link snaps through a leaf, whoever may open that.
            let leaves = change.old.iter().chain(&change.new).flat_map(|gate| &gate.leaves);
            disturbed.extend(leaves.flat_map(|leaf| links_near(grid, columns_of(leaf))));
            // No found link leads through a doorway.
            let doorways =
                change.old.iter().chain(&change.new).map(|gate| columns_of(&gate.doorway));
            disturbed.extend(
                doorways.flat_map(|columns| grid.found_links_near(columns)).map(|link| link.id),
            );
            let [old, new] = change.obstacles(access);
            if old != new {
                eases |= !old.is_empty();
                coords.extend(
                    old.iter().chain(new).flat_map(|leaf| grid.tiles_reading(columns_of(leaf))),
                );
            }
        }
        Self { coords: in_order(coords), disturbed, eases }
    }

    pub fn mark(&self, graph: &mut Graph) {
        if self.eases {
            graph.ease();
        }
    }
}
