//! The edges that links add to one profile's graph, kept with the tiles in which they end.

use std::sync::Arc;

use glam::IVec2;
use rpds::RedBlackTreeMapSync;
use rustc_hash::FxHashSet;

use super::{bridges::Bridges, cell_ref::CellKey, links::LinkId, metric::Metric};
use crate::{
    lattice::{
        coords::{node_of, tile_of},
        tile_table::TileTable,
    },
    scan::arc::LinkKind,
};

type Rank = (i32, i32, u32);
/// A link and one of its lanes.
pub type LaneId = (LinkId, u8);

/// One direction of a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hop {
    pub from: CellKey,
    pub to: CellKey,
    /// In cell lengths, like all costs within a search.
    pub cost: f64,
    /// The cost of ground over which the hop would cost the same as a walk.
    pub rate: f64,
    pub id: LinkId,
    pub lane: u8,
    pub kind: LinkKind,
}

impl Hop {
    fn by_start(&self) -> (Rank, Rank, u64, LaneId) {
        (self.from.rank(), self.to.rank(), self.cost.to_bits(), self.lane_id())
    }

    fn by_end(&self) -> (Rank, Rank, u64, LaneId) {
        (self.to.rank(), self.from.rank(), self.cost.to_bits(), self.lane_id())
    }

    pub fn by_rate(&self) -> (u64, Rank, Rank, LaneId) {
        (self.rate.to_bits(), self.from.rank(), self.to.rank(), self.lane_id())
    }

    pub fn lane_id(&self) -> LaneId {
        (self.id, self.lane)
    }
}

/// How a lane of a link lies on the graph.
#[derive(Clone, Copy, PartialEq)]
pub struct Attachment {
    pub ends: [Option<CellKey>; 2],
    /// The regions of the ends that have floors.
    pub regions: [u64; 2],
    pub cost: f64,
    pub kind: LinkKind,
    /// How it is crossed the other way, if it can be.
    pub back: Option<LinkKind>,
    /// Whether it needs a key that the filter lacks, and so leads nowhere.
    pub is_locked: bool,
}

impl Attachment {
    fn hops(&self, (id, lane): LaneId, metric: &Metric) -> impl Iterator<Item = Hop> + use<> {
        let forth = self.ends[0].zip(self.ends[1]).filter(|_| !self.is_locked).map(|(from, to)| {
            let walk = metric.estimate((to.column - from.column).abs());
            let rate = if walk > 0.0 { self.cost.abs() / walk } else { f64::INFINITY };
            Hop { from, to, cost: self.cost, rate, id, lane, kind: self.kind }
        });
        let back =
            forth.zip(self.back).map(|(hop, kind)| Hop { from: hop.to, to: hop.from, kind, ..hop });
        forth.into_iter().chain(back)
    }
}

/// The hops that start or end in one tile.
#[derive(Clone, Default)]
pub struct TileHops {
    leaving: Vec<Hop>,
    entering: Vec<Hop>,
    /// Both kinds, from the lowest rate up.
    pub cheapest: Vec<Hop>,
}

impl TileHops {
    /// The nodes at which they do, sorted.
    pub fn end_nodes(&self) -> Vec<u32> {
        let ends =
            self.leaving.iter().map(|hop| hop.from).chain(self.entering.iter().map(|hop| hop.to));
        let mut nodes: Vec<u32> = ends.map(|key| node_of(key.column, key.layer)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }
}

#[derive(Clone, Default)]
pub struct LinkTable {
    pub attachments: RedBlackTreeMapSync<LaneId, Attachment>,
    pub tiles: TileTable<Arc<TileHops>>,
    /// Of the placed links alone, since a found one never beats walking.
    pub cheapest: RedBlackTreeMapSync<(u64, Rank, Rank, LaneId), Hop>,
    pub forth: Bridges,
    /// The same bridges, from their far ends.
    pub back: Bridges,
}

impl LinkTable {
    pub fn lanes_of(&self, link: LinkId) -> impl Iterator<Item = (&LaneId, &Attachment)> {
        self.attachments.range((link, 0)..=(link, u8::MAX))
    }

    /// The hops that start at `key`, each with the number that [`hop_into`](Self::hop_into) takes.
    pub fn leaving(&self, key: CellKey) -> impl Iterator<Item = (u32, &Hop)> {
        let hops = self.tiles.get(tile_of(key.column)).map_or(&[][..], |tile| &tile.leaving);
        let first = hops.partition_point(|hop| hop.from.rank() < key.rank());
        hops[first..].iter().take_while(move |hop| hop.from == key).map(|hop| {
            let number = self
                .entering_tile_of(hop.to)
                .partition_point(|other| other.by_end() < hop.by_end());
            (number as u32, hop)
        })
    }

    /// The hops that end at `key`, each with its number.
    pub fn entering(&self, key: CellKey) -> impl Iterator<Item = (u32, &Hop)> {
        let hops = self.entering_tile_of(key);
        let first = hops.partition_point(|hop| hop.to.rank() < key.rank());
        (first as u32..).zip(&hops[first..]).take_while(move |(_, hop)| hop.to == key)
    }

    pub fn hop_into(&self, key: CellKey, number: u32) -> &Hop {
        &self.entering_tile_of(key)[number as usize]
    }

    fn entering_tile_of(&self, key: CellKey) -> &[Hop] {
        self.tiles.get(tile_of(key.column)).map_or(&[], |tile| &tile.entering)
    }

    /// Attaches, moves or detaches links, and returns the tiles whose hops that changes.
    pub fn apply(
        &mut self,
        changes: &[(LaneId, Option<Attachment>)],
        metric: &Metric,
    ) -> FxHashSet<IVec2> {
        let (mut tiles, mut moved, mut added) =
            (FxHashSet::default(), FxHashSet::default(), Vec::new());
        for &(id, new) in changes {
            let old = self.attachments.get(&id).copied();
            old.iter().for_each(|old| self.count_bridges(old, -1));
            new.iter().for_each(|new| self.count_bridges(new, 1));
            match new {
                Some(new) => self.attachments.insert_mut(id, new),
                None => drop(self.attachments.remove_mut(&id)),
            }
            let hops =
                |of: Option<Attachment>| of.into_iter().flat_map(move |of| of.hops(id, metric));
            if hops(old).ne(hops(new)) {
                moved.insert(id);
                hops(old).for_each(|hop| _ = self.cheapest.remove_mut(&hop.by_rate()));
                added.extend(hops(new));
                let ends = hops(old).chain(hops(new)).flat_map(|hop| [hop.from, hop.to]);
                tiles.extend(ends.map(|key| tile_of(key.column)));
            }
        }
        for &coord in &tiles {
            let mut kept =
                self.tiles.get(coord).map_or_else(TileHops::default, |tile| (**tile).clone());
            kept.leaving.retain(|hop| !moved.contains(&hop.lane_id()));
            kept.entering.retain(|hop| !moved.contains(&hop.lane_id()));
            self.tiles.set(coord, Some(Arc::new(kept)));
        }
        for hop in added {
            if hop.kind == LinkKind::Placed {
                self.cheapest.insert_mut(hop.by_rate(), hop);
            }
            self.edit_tile(tile_of(hop.from.column), |tile| tile.leaving.push(hop));
            self.edit_tile(tile_of(hop.to.column), |tile| tile.entering.push(hop));
        }
        for &coord in &tiles {
            self.edit_tile(coord, |tile| {
                tile.leaving.sort_unstable_by_key(Hop::by_start);
                tile.entering.sort_unstable_by_key(Hop::by_end);
                tile.cheapest = [&tile.leaving[..], &tile.entering].concat();
                tile.cheapest.sort_unstable_by_key(Hop::by_rate);
                tile.cheapest.dedup();
            });
            if self.tiles.get(coord).is_some_and(|tile| tile.cheapest.is_empty()) {
                self.tiles.set(coord, None);
            }
        }
        tiles
    }

    fn edit_tile(&mut self, coord: IVec2, edit: impl FnOnce(&mut TileHops)) {
        if let Some(tile) = self.tiles.get_mut(coord) {
            edit(Arc::make_mut(tile));
        }
    }

    fn count_bridges(&mut self, link: &Attachment, change: i32) {
        let Attachment {
            ends: [Some(_), Some(_)], regions: [start, end], is_locked: false, ..
        } = *link
        else {
            return;
        };
        for (from, to) in [(start, end)].into_iter().chain(link.back.map(|_| (end, start))) {
            self.forth.count(from, to, change);
            self.back.count(to, from, change);
        }
    }
}
