//! Finds the floors on which links end.

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    links::{LinkEdge, LinkId, LinkTable},
    snapshot::Snapshot,
    tile::LINK_ENDS,
    view::GraphView,
};
use crate::lattice::{
    coords::{node_of, tile_of},
    rect::CellRect,
};

/// Snaps again the links that were `edited` or lie near `changed` tiles, and marks their ends.
pub fn attach_links(
    grid: &mut Snapshot,
    profile: usize,
    changed: &[IVec2],
    edited: &FxHashSet<LinkId>,
) {
    let old = grid.graphs[profile].links.clone();
    if grid.links.is_empty() && old.ends.is_empty() {
        return;
    }
    let changed: FxHashSet<IVec2> = changed.iter().copied().collect();
    let (view, settings) = (GraphView::new(grid, profile), &*grid.settings);
    let mut table = LinkTable::default();
    for (&id, link) in grid.links.iter() {
        if !link.profiles.is_empty() && !link.profiles.contains(&view.profile().name) {
            continue;
        }
        let disturbed =
            |columns: &CellRect| columns.tiles().cells().any(|tile| changed.contains(&tile));
        let ends = match old.ends.get(&id) {
            Some(ends)
                if !edited.contains(&id) && !link.columns(settings).iter().any(disturbed) =>
            {
                *ends
            }
            _ => [link.start, link.end]
                .map(|end| view.snap(end).map(|cell_point| cell_point.cell.key())),
        };
        table.ends.insert(id, ends);
        if let [Some(from), Some(to)] = ends {
            let cost = f64::from(link.price()) / f64::from(settings.cell_size);
            table.hops.push(LinkEdge { from, to, cost, id });
            table.hops.extend(link.two_way.then_some(LinkEdge { from: to, to: from, cost, id }));
        }
    }
    (table.hops)
        .sort_unstable_by_key(|hop| (hop.from.rank(), hop.to.rank(), hop.cost.to_bits(), hop.id));

    let mut wanted: FxHashMap<IVec2, Vec<u32>> = FxHashMap::default();
    for key in old.hops.iter().flat_map(|hop| [hop.from, hop.to]) {
        wanted.entry(tile_of(key.column)).or_default();
    }
    for key in table.hops.iter().flat_map(|hop| [hop.from, hop.to]) {
        wanted.entry(tile_of(key.column)).or_default().push(node_of(key.column, key.layer));
    }
    let graph = &mut grid.graphs[profile];
    for (coord, mut nodes) in wanted {
        nodes.sort_unstable();
        nodes.dedup();
        let marked =
            graph.tile(coord).map(|tile| tile.group(LINK_ENDS).iter().map(|end| &end.node));
        if marked.is_some_and(|marked| marked.ne(&nodes))
            && let Some(slot) = graph.slots.get_mut(coord)
        {
            slot.tile = Arc::new(slot.tile.with_link_ends(&nodes));
        }
    }
    graph.links = Arc::new(table);
}
