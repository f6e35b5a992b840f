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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Link, LinkState, Profile, fixtures::*, graph::tile::flag};

    #[test]
    fn a_link_follows_its_floor_going_and_coming_back() {
        let linked = with_links(&map(&[".###."]), [Link::two_way(at(0, 0), at(4, 0))]);
        let broken = with_floors(&linked, 4, 0, &[]);
        let mended = with_floors(&broken, 4, 0, &[0.25]);
        let states = [linked, broken, mended].map(|grid| {
            (grid.default_view().link_state(LinkId(0)).unwrap(), graph(&grid).links.hops.len())
        });
        assert_eq!(
            states,
            [(LinkState::Connected, 2), (LinkState::NoFloorAtEnd, 0), (LinkState::Connected, 2)]
        );
    }

    #[test]
    fn a_moved_link_unmarks_its_old_end() {
        let grid = with_links(&field(40, 1, |_, _| '.'), [Link::one_way(at(0, 0), at(39, 0))]);
        let marked = |grid| [0, 5, 39].map(|x| cell(grid, x, 0).word() & flag::LINK_END != 0);
        let moved = with_links(&grid, [Link::one_way(at(0, 0), at(5, 0))]);
        assert_eq!([marked(&grid), marked(&moved)], [[true, false, true], [true, true, false]]);
    }

    #[test]
    fn a_link_serves_only_the_profiles_that_it_names() {
        let grid = map(&[".###."]);
        let settings =
            grid.settings().clone().with_profiles([Profile::default(), Profile::new("cat")]);
        let grid = edited(&grid, |edit| edit.set_settings(settings));
        let grid = with_links(&grid, [Link::one_way(at(0, 0), at(4, 0)).with_profiles(["cat"])]);
        assert!(grid.0.graphs.iter().map(|graph| graph.links.hops.len()).eq([0, 1]));
    }
}
