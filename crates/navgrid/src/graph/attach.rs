//! Finds the floors on which links end.

use std::{collections::BTreeMap, sync::Arc};

use glam::{IVec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::{
    cell_ref::{CellKey, CellRef},
    found_links::FoundLink,
    link_table::Attachment,
    links::{Link, LinkId},
    profile_graph::Graph,
    snapshot::Snapshot,
    view::GraphView,
};
use crate::{
    lattice::{bounds::Bounds, coords::column_at, rect::CellRect},
    scan::{
        arc::{LinkArc, LinkKind},
        leap::Lane,
    },
};

/// The links with an end that looks for its floor in these columns.
pub fn links_near(grid: &Snapshot, columns: CellRect) -> impl Iterator<Item = LinkId> {
    // What a cell can be snapped to depends on the cells around it, and theirs on the next.
    let bounds = columns.grown(4).bounds(grid.settings.cell_size, 0.0, 0.0);
    let placed = grid.links.meeting(bounds.grown(grid.settings.search.snap_horizontal));
    placed
        .map(|(id, _)| LinkId(id))
        .chain(grid.found_links_near(columns.grown(4)).map(|link| link.id))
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
    let mut due = BTreeMap::new();
    for &id in disturbed {
        due.extend(table.lanes_of(id).map(|(lane, _)| (*lane, None)));
        due.extend((0..).zip(view.attachments_of(id)).map(|(lane, new)| ((id, lane), Some(new))));
    }
    for hop in relabelled
        .iter()
        .filter_map(|coord| table.tiles.get(*coord))
        .flat_map(|tile| &tile.cheapest)
    {
        due.entry(hop.lane_id()).or_insert_with(|| {
            let old = table.attachments.get(&hop.lane_id())?;
            Some(Attachment { regions: regions_of(view.graph, old.ends), ..*old })
        });
    }
    let changes: Vec<_> =
        due.into_iter().filter(|(id, new)| table.attachments.get(id) != new.as_ref()).collect();
    let moved = (changes.iter())
        .filter(|(id, new)| {
            table.attachments.get(id).map(|old| old.ends) != new.map(|new| new.ends)
        })
        .map(|((id, _), _)| *id)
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
    /// One for each lane. None if the link is gone, or is not for this profile.
    fn attachments_of(&self, id: LinkId) -> Vec<Attachment> {
        let body = self.profile();
        match (self.grid.links.get(id.0), self.grid.found_link(id)) {
            (Some(link), _) if link.profiles.is_empty() || link.profiles.contains(&body.name) => {
                link.lanes(body).map(|ends| self.attach_placed(link, ends)).collect()
            }
            (None, Some(link)) if link.profile == self.index => {
                link.lanes.iter().map(|arc| self.attach_found(link, arc)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn attach_placed(&self, link: &Link, ends: [Vec3; 2]) -> Attachment {
        let ends = ends.map(|end| self.landing(end).map(|found| found.cell.key()));
        Attachment {
            ends,
            regions: regions_of(self.graph, ends),
            cost: f64::from(link.price()) / f64::from(self.cell_size),
            kind: LinkKind::Placed,
            back: link.two_way.then_some(LinkKind::Placed),
            is_locked: !self.graph.access.opens(link.key),
        }
    }

    /// Its arc was tested for these two floors, so no others will do.
    fn attach_found(&self, link: &FoundLink, arc: &LinkArc) -> Attachment {
        let cells = [arc.from, arc.to].map(|end| {
            let mut floors = self.graph.column(column_at(end.xz(), self.cell_size));
            floors.find(|cell| cell.is_open() && self.center(*cell).distance(end) < 0.01)
        });
        let ends = cells.map(|cell| cell.map(CellRef::key));
        let cost = cells[0].zip(cells[1]).map_or(0.0, |(from, to)| {
            let upright = ((arc.to.y - arc.from.y).abs() + Lane::EFFORT) / self.cell_size;
            let level = self.graph.metric.estimate((to.column() - from.column()).abs());
            (level + f64::from(upright)) * f64::from(from.cost().midpoint(to.cost()))
        });
        // The scan does not see a gate's leaves, and nobody can wait for one in the air.
        let (body, low) = (self.profile(), arc.from.min(arc.to));
        let swept = Bounds::new(low, arc.from.max(arc.to).with_y(arc.apex + body.height));
        let is_locked = self.grid.gates.near(swept.grown(body.radius)).iter().any(|(_, gate)| {
            gate.doorway.is_between(low.y + body.step, swept.max.y)
                && gate.doorway.stretch_near(arc.from, arc.to, body.radius).is_some()
        });
        let (regions, kind, back) = (regions_of(self.graph, ends), link.kind, link.back);
        Attachment { ends, regions, cost, kind, back, is_locked }
    }

    /// The ends of a link's open lanes, each in the direction of `like`.
    pub(crate) fn lanes_beside(
        &self,
        link: LinkId,
        like: [Vec3; 2],
    ) -> impl Iterator<Item = [Vec3; 2]> {
        self.graph.links.lanes_of(link).filter_map(move |(_, lane)| {
            let (start, end) = lane.ends[0].zip(lane.ends[1]).filter(|_| !lane.is_locked)?;
            let [start, end] = [start, end].map(|key| self.center(self.graph.cell(key)));
            Some(if (end - start).dot(like[1] - like[0]) >= 0.0 {
                [start, end]
            } else {
                [end, start]
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{LinkState, Profile, fixtures::*, graph::tile::flag};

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
