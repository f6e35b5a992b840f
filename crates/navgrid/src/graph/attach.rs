//! Finds the floors on which links end.

use std::{collections::BTreeMap, sync::Arc};

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::{
    cell_ref::CellKey, link_table::Attachment, links::LinkId, profile_graph::Graph,
    snapshot::Snapshot, view::GraphView,
};
use crate::lattice::rect::CellRect;

/// The links with an end that looks for its floor in these columns.
pub fn links_near(grid: &Snapshot, columns: CellRect) -> impl Iterator<Item = LinkId> {
    // What a cell can be snapped to depends on the cells around it, and theirs on the next.
    let bounds = columns.grown(4).bounds(grid.settings.cell_size, 0.0, 0.0);
    grid.links.meeting(bounds.grown(grid.settings.search.snap_horizontal)).map(|(id, _)| LinkId(id))
}

/// Snaps the `disturbed` links again, and brings the links of tiles that were `derived` or
/// `relabelled` up to date. Returns the links whose ends have moved.
pub fn attach_links(
    grid: &Snapshot,
    graph: &mut Graph,
    disturbed: &FxHashSet<LinkId>,
    derived: &[IVec2],
    relabelled: &FxHashSet<IVec2>,
) -> Vec<LinkId> {
    let view = GraphView::of(grid, graph);
    let table = &view.graph.links;
    if disturbed.is_empty() && table.attachments.is_empty() {
        return Vec::new();
    }
    let mut due: BTreeMap<_, _> =
        disturbed.iter().map(|id| (*id, view.attachment_of(*id))).collect();
    for hop in relabelled
        .iter()
        .filter_map(|coord| table.tiles.get(*coord))
        .flat_map(|tile| &tile.cheapest)
    {
        due.entry(hop.id).or_insert_with(|| {
            let old = table.attachments.get(&hop.id)?;
            Some(Attachment { regions: regions_of(view.graph, old.ends), ..*old })
        });
    }
    let changes: Vec<_> =
        due.into_iter().filter(|(id, new)| table.attachments.get(id) != new.as_ref()).collect();
    let moved = (changes.iter())
        .filter(|(id, new)| {
            table.attachments.get(id).map(|old| old.ends) != new.map(|new| new.ends)
        })
        .map(|(id, _)| *id)
        .collect();

    let mut tiles = match changes.is_empty() {
        true => FxHashSet::default(),
        false => Arc::make_mut(&mut graph.links).apply(&changes, &graph.metric),
    };
    tiles.extend(derived);
    tiles.into_iter().for_each(|coord| mark_ends(graph, coord));
    moved
}

fn regions_of(graph: &Graph, ends: [Option<CellKey>; 2]) -> [u64; 2] {
    ends.map(|end| end.map_or(0, |key| graph.region(graph.cell(key))))
}

fn mark_ends(graph: &mut Graph, coord: IVec2) {
    let nodes = graph.links.tiles.get(coord).map_or(Vec::new(), |tile| tile.end_nodes());
    if graph.tile(coord).is_some_and(|tile| *tile.link_ends != nodes)
        && let Some(slot) = graph.slots.get_mut(coord)
    {
        slot.tile = Arc::new(slot.tile.with_link_ends(&nodes));
    }
}

impl GraphView<'_> {
    /// `None` if the link is gone, or is not for this profile.
    fn attachment_of(&self, id: LinkId) -> Option<Attachment> {
        let link = self.grid.links.get(id.0)?;
        if !link.profiles.is_empty() && !link.profiles.contains(&self.profile().name) {
            return None;
        }
        let ends = [link.start, link.end].map(|end| self.snap(end).map(|found| found.cell.key()));
        Some(Attachment {
            ends,
            regions: regions_of(self.graph, ends),
            cost: f64::from(link.price()) / f64::from(self.cell_size),
            two_way: link.two_way,
            is_locked: !self.graph.access.opens(link.key),
        })
    }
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
            (grid.default_view().link_state(LinkId(0)).unwrap(), graph(&grid).links.cheapest.size())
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
        assert!(grid.0.graphs.iter().map(|graph| graph.links.cheapest.size()).eq([0, 1]));
    }

    #[test]
    fn an_edit_far_from_every_link_shares_their_table() {
        let grid = with_links(
            &field(200, 1, |x, _| if x == 2 { '#' } else { '.' }),
            [Link::two_way(at(0, 0), at(4, 0))],
        );
        let raised = with_floors(&grid, 150, 0, &[0.1]);
        assert!(Arc::ptr_eq(&graph(&grid).links, &graph(&raised).links));
    }

    #[test]
    fn a_bridge_follows_its_regions_when_they_split_far_away() {
        let grid = with_links(
            &field(200, 1, |x, _| if x == 2 { '#' } else { '.' }),
            [Link::one_way(at(0, 0), at(4, 0))],
        );
        let split = with_floors(&grid, 150, 0, &[]);
        let reached =
            |grid| [100, 199].map(|x| graph(grid).reaches(cell(grid, 0, 0), cell(grid, x, 0)));
        assert_eq!(reached(&split), [true, false]);
        assert_eq!(reached(&with_floors(&split, 150, 0, &[0.0])), [true, true]);
    }
}
