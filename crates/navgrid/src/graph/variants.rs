//! The graphs of the filters that are in use.

use std::sync::{
    Arc, Mutex, MutexGuard, OnceLock, PoisonError,
    atomic::{AtomicBool, Ordering},
};

use rustc_hash::FxHashMap;

use super::{
    access::Access,
    profile_graph::Graph,
    tile::Tile,
    vary::{TileTerms, vary},
    view::GraphView,
};
use crate::{
    error::InputError,
    settings::{filter::NavFilter, grid::GridSettings},
};

/// Whether a filter has been used since unused ones were last forgotten.
type Used = Arc<AtomicBool>;

/// A node of a trie over fingerprints. It only grows, so views can borrow from it with no lock.
struct Variant {
    profile: usize,
    filter: NavFilter,
    used: Used,
    graph: OnceLock<Graph>,
    children: [OnceLock<Box<Variant>>; 4],
}

/// The variants of one snapshot's graphs.
#[derive(Default)]
pub struct Variants {
    root: OnceLock<Box<Variant>>,
    /// Those that were derived for this snapshot.
    tiles: Mutex<FxHashMap<TileTerms, Option<Arc<Tile>>>>,
    /// By the profile's name. A grid shares this with all that are edited from it, so a filter that
    /// is first used while an edit runs is not missed by the edits after that.
    live: Arc<Mutex<FxHashMap<(String, NavFilter), Used>>>,
    /// Whether nothing may show which variants there are. See `Grid::repeatable`.
    pub are_hidden: bool,
}

impl Variants {
    /// None yet, for a grid that is edited from this one's.
    pub fn successor(&self) -> Self {
        Self { live: self.live.clone(), are_hidden: self.are_hidden, ..Self::default() }
    }

    pub fn shared_tile(
        &self,
        terms: TileTerms,
        derive: impl FnOnce() -> Option<Arc<Tile>>,
    ) -> Option<Arc<Tile>> {
        let tiles = || self.tiles.lock().unwrap_or_else(PoisonError::into_inner);
        let known = tiles().get(&terms).cloned();
        known.unwrap_or_else(|| {
            let tile = derive();
            tiles().entry(terms).or_insert(tile).clone()
        })
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<(String, NavFilter), Used>> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The variant's place in the trie, which is empty if it is not there.
    #[inline]
    fn slot(&self, profile: usize, filter: &NavFilter) -> &OnceLock<Box<Variant>> {
        let (mut slot, mut bits) = (&self.root, filter.fingerprint());
        while let Some(other) =
            slot.get().filter(|at| at.profile != profile || at.filter != *filter)
        {
            bits = bits.rotate_left(2);
            slot = &other.children[bits as usize % other.children.len()];
        }
        slot
    }

    fn entry(&self, profile: usize, filter: &NavFilter, used: &Used) -> &Variant {
        // Another thread may take the place first.
        loop {
            let variant = self.slot(profile, filter).get_or_init(|| {
                let (filter, used, (graph, children)) =
                    (filter.clone(), used.clone(), Default::default());
                Box::new(Variant { profile, filter, used, graph, children })
            });
            if variant.profile == profile && variant.filter == *filter {
                return variant;
            }
        }
    }

    fn all(&self) -> Vec<&Variant> {
        let (mut all, mut at): (Vec<&Variant>, _) =
            (Vec::from_iter(self.root.get().map(|root| &**root)), 0);
        while let Some(&variant) = all.get(at) {
            all.extend(variant.children.iter().filter_map(|child| Some(&**child.get()?)));
            at += 1;
        }
        all
    }

    pub fn graphs(&self) -> impl Iterator<Item = &Graph> {
        self.all().into_iter().filter_map(|variant| variant.graph.get())
    }

    /// A filter's graph, if it has been made. That does not count as a use.
    pub fn peek(&self, profile: usize, filter: &NavFilter) -> Option<&Graph> {
        self.slot(profile, filter).get()?.graph.get()
    }

    /// The same, as a use.
    #[inline]
    pub fn get(&self, profile: usize, filter: &NavFilter) -> Option<&Graph> {
        let variant = self.slot(profile, filter).get()?;
        // Threads that only read it do not fight over its cache line.
        if !variant.used.load(Ordering::Relaxed) {
            variant.used.store(true, Ordering::Relaxed);
        }
        variant.graph.get()
    }

    /// Counts a filter as in use, so that edits keep a graph for it.
    pub fn keep(
        &self,
        settings: &GridSettings,
        profile: usize,
        filter: &NavFilter,
    ) -> Result<Used, InputError> {
        filter.validate(settings)?;
        let (mut live, name) =
            (self.lock(), (settings.profiles[profile].name.clone(), filter.clone()));
        if live.len() >= NavFilter::MAX_LIVE && !live.contains_key(&name) {
            let problem = format!(
                "is one too many: {} are in use, which is the limit; let agents share filters, or \
                 forget the unused ones",
                NavFilter::MAX_LIVE
            );
            return Err(InputError::new("filter", problem));
        }
        let used = live.entry(name).or_default();
        used.store(true, Ordering::Relaxed);
        Ok(used.clone())
    }

    /// Puts a live filter's graph in place, unless it has one.
    pub fn provide(&self, live: &LiveFilter, make: impl FnOnce() -> Graph) -> &Graph {
        self.entry(live.profile, &live.filter, &live.used).graph.get_or_init(make)
    }

    /// Those of the live filters that these settings can serve, in a fixed order.
    pub fn live(&self, settings: &GridSettings) -> Vec<LiveFilter> {
        let mut live: Vec<LiveFilter> = (self.lock().iter())
            .filter(|((_, filter), _)| {
                filter.area_costs().all(|cost| settings.areas.contains_key(cost.0))
            })
            .filter_map(|((name, filter), used)| {
                let profile = settings.profile_index(name).ok()?;
                Some(LiveFilter { profile, filter: filter.clone(), used: used.clone() })
            })
            .collect();
        live.sort_unstable_by_key(|live| (live.profile, live.filter.fingerprint()));
        live
    }

    /// Whether it holds a graph that is not among the `live` ones.
    pub fn holds_more_than(&self, live: &[LiveFilter]) -> bool {
        let is_held = |live: &&LiveFilter| {
            let variant = self.slot(live.profile, &live.filter).get();
            variant.is_some_and(|variant| Arc::ptr_eq(&variant.used, &live.used))
        };
        self.all().len() > live.iter().filter(is_held).count()
    }

    /// Forgets the filters that were not used since the last call, and returns how many.
    pub fn forget_unused(&self) -> usize {
        self.lock().extract_if(|_, used| !used.swap(false, Ordering::Relaxed)).count()
    }
}

pub struct LiveFilter {
    pub profile: usize,
    pub filter: NavFilter,
    used: Used,
}

impl<'g> GraphView<'g> {
    /// This profile's view with a filter in place of its own, if that takes no work.
    #[inline]
    pub fn if_prepared(&self, filter: &NavFilter) -> Option<Self> {
        let own = &self.grid.graphs[self.index];
        let graph = if own.access.filter == *filter {
            own
        } else {
            self.grid.variants.get(self.index, filter)?
        };
        Some(Self { graph, ..*self })
    }

    /// Changes whenever some way may have become better than it was.
    #[inline]
    pub fn eased(&self) -> u64 {
        if self.hides_history() { self.revision() } else { self.graph.eased }
    }

    /// Whether it must not show if its graph was carried through the latest edit, or made after it.
    #[inline]
    pub fn hides_history(&self) -> bool {
        self.grid.variants.are_hidden && !self.graph.access.filter.is_empty()
    }

    /// The same, after making the filter's graph if need be.
    #[inline]
    pub fn filtered(&self, filter: &NavFilter) -> Result<Self, InputError> {
        self.if_prepared(filter).map_or_else(|| self.prepare(filter), Ok)
    }

    #[cold]
    fn prepare(&self, filter: &NavFilter) -> Result<Self, InputError> {
        let (grid, profile) = (self.grid, self.index);
        let used = grid.variants.keep(&grid.settings, profile, filter)?;
        // A walker that gives up a gate has a graph already, which differs only there.
        let likest = self
            .if_prepared(&filter.clone().giving_up([]))
            .map_or(&grid.graphs[profile], |view| view.graph);
        let make = || vary(grid, likest, Access::new(&grid.settings, profile, filter.clone()));
        let graph =
            grid.variants.provide(&LiveFilter { profile, filter: filter.clone(), used }, make);
        Ok(Self { graph, ..*self })
    }
}
