//! Ladders, jumps and teleporters, and how their ends find floors.

use std::sync::Arc;

use glam::{IVec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Snapshot,
    lattice::{CellRect, node_of, tile_of},
    place::Key,
    tile::LINK_ENDS,
};
use crate::{Bounds, GridSettings, InputError, setters};

/// Names a link to its owner. Paths hand it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
pub struct LinkId(pub u64);

/// A way between two places other than walking. Its ends snap to floors as a query's do.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Link {
    /// Where it is entered.
    pub start: Vec3,
    /// Where it is left.
    pub end: Vec3,
    /// Whether it also leads from `end` to `start`.
    pub two_way: bool,
    /// The cost of using it, in metres of plain ground, from 0. `None` is its length.
    pub cost: Option<f32>,
    /// The names of the profiles that may use it. Empty allows all.
    pub profiles: Vec<String>,
}

impl Link {
    /// A link from `start` to `end` only.
    pub fn one_way(start: Vec3, end: Vec3) -> Self {
        Self { start, end, two_way: false, cost: None, profiles: Vec::new() }
    }

    /// A link that leads both ways.
    pub fn two_way(start: Vec3, end: Vec3) -> Self {
        Self { two_way: true, ..Self::one_way(start, end) }
    }

    setters! { with_cost(cost: f32) }

    /// Allows only the named profiles.
    #[must_use]
    pub fn with_profiles(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.profiles = names.into_iter().map(Into::into).collect();
        self
    }

    /// Finds the first value that cannot be used.
    pub fn validate(&self, settings: &GridSettings) -> Result<(), InputError> {
        InputError::check_point("start", self.start)?;
        InputError::check_point("end", self.end)?;
        InputError::check_range("cost", self.price(), 0.0, 1e9)?;
        self.profiles.iter().try_for_each(|name| settings.profile_index(name).map(drop))
    }

    fn price(&self) -> f32 {
        self.cost.unwrap_or_else(|| self.start.distance(self.end))
    }

    /// The columns in which its two ends look for floors.
    pub(crate) fn columns(&self, settings: &GridSettings) -> [CellRect; 2] {
        let reach = Vec3::splat(settings.search.snap_horizontal);
        [self.start, self.end]
            .map(|end| CellRect::touching(Bounds::around(end, reach), settings.cell_size).grown(2))
    }
}

/// Whether a link works for one profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum LinkState {
    /// Both ends have a floor.
    Connected,
    /// There is no walkable floor near its start.
    NoFloorAtStart,
    /// There is no walkable floor near its end.
    NoFloorAtEnd,
}

/// One direction of a link.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    pub from: Key,
    pub to: Key,
    /// In cell lengths, like all costs within a search.
    pub cost: f64,
    pub id: LinkId,
}

#[derive(Default)]
pub struct LinkTable {
    pub ends: FxHashMap<LinkId, [Option<Key>; 2]>,
    /// Sorted by where they start.
    pub hops: Vec<Hop>,
}

impl LinkTable {
    /// The hops that start at `key`, with their indices.
    pub fn leaving(&self, key: Key) -> impl Iterator<Item = (u32, &Hop)> {
        let first = self.hops.partition_point(|hop| hop.from.rank() < key.rank());
        (first as u32..).zip(&self.hops[first..]).take_while(move |(_, hop)| hop.from == key)
    }
}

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
    let (view, settings) = (grid.view(profile), &*grid.settings);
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
            _ => [link.start, link.end].map(|end| view.snap(end).map(|spot| spot.place.key())),
        };
        table.ends.insert(id, ends);
        if let [Some(from), Some(to)] = ends {
            let cost = f64::from(link.price()) / f64::from(settings.cell_size);
            table.hops.push(Hop { from, to, cost, id });
            table.hops.extend(link.two_way.then_some(Hop { from: to, to: from, cost, id }));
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
