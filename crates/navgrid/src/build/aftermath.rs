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
    },
    lattice::{panel::Panel, rect::CellRect},
    scan::window::Window,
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
    /// In order, each with where something has changed in it or beside it.
    pub tiles: Vec<(IVec2, Window)>,
    /// The links whose ends have to look for their floors again.
    pub disturbed: FxHashSet<LinkId>,
    /// False if all that the edit did to this graph was to shut or lock gates.
    eases: bool,
}

/// Each tile once, in the order that its graph's labels depend on.
fn merged(mut tiles: Vec<(IVec2, Window)>) -> Vec<(IVec2, Window)> {
    tiles.sort_unstable_by_key(|(tile, _)| (tile.y, tile.x));
    let of_one = tiles.chunk_by(|a, b| a.0 == b.0);
    of_one
        .map(|all| (all[0].0, all.iter().map(|one| one.1).fold(Window::EMPTY, Window::union)))
        .collect()
}

impl Aftermath {
    /// Of all but the edit's gates, which is the same for every graph.
    pub fn of_ground(edit: &GridEdit, was_scanned: bool) -> Self {
        // A tile's border moves depend on the ring of columns around it.
        let tiles = edit
            .changed
            .values()
            .flat_map(|window| window.columns.grown(1).tiles().cells().map(|tile| (tile, *window)));
        let mut disturbed = edit.edited_links.clone();
        let columns = edit.changed.values().map(|window| &window.columns).chain(&edit.touched);
        disturbed.extend(columns.flat_map(|columns| links_near(&edit.next, *columns)));
        let tiles = merged(tiles.collect());
        Self { eases: was_scanned || !tiles.is_empty() || !disturbed.is_empty(), tiles, disturbed }
    }

    pub fn with_gates(&self, grid: &Snapshot, changes: &[GateChange], access: &Access) -> Self {
        let (mut tiles, mut disturbed, mut eases) =
            (self.tiles.clone(), self.disturbed.clone(), self.eases);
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
                for leaf in old.iter().chain(new) {
                    let (columns, bounds) = (columns_of(leaf), leaf.bounds());
                    let window = Window { columns, bottom: bounds.min.y, top: bounds.max.y };
                    tiles.extend(grid.tiles_reading(columns).map(|tile| (tile, window)));
                }
            }
        }
        Self { tiles: merged(tiles), disturbed, eases }
    }

    pub fn coords(&self) -> Vec<IVec2> {
        self.tiles.iter().map(|(coord, _)| *coord).collect()
    }

    pub fn mark(&self, graph: &mut Graph) {
        if self.eases {
            graph.ease();
        }
    }
}
