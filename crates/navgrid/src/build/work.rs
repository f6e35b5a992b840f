//! Turns an edit into a grid in stages of independent jobs: floors, links, graphs, and filters' graphs.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use glam::IVec2;
use smallvec::SmallVec;

use super::{aftermath::Aftermath, edit::GridEdit, find_floors::NewFloors, grid::Grid};
use crate::{
    error::InputError,
    graph::{
        access::Access,
        derive::derive_tile,
        found_links::FoundLink,
        links::LinkId,
        snapshot::Snapshot,
        tile::Tile,
        variants::LiveFilter,
        vary::{carry, in_order, vary, with_tiles},
    },
    lattice::bounds::Bounds,
    scan::window::{ScanCounts, Window},
};

/// A new grid, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Update {
    /// The grid with the edit applied.
    pub grid: Grid,
    /// Boxes that hold every cell and link that changed.
    pub changed: Vec<Bounds>,
    /// The boxes that were scanned.
    pub scanned: Vec<Bounds>,
    /// How many columns had a ray cast down them.
    pub columns_cast: u64,
    /// Limits that were met. The rest of the grid works.
    pub warnings: Vec<InputError>,
    /// How many tiles came from a [saved grid](crate::Survey::use_saved).
    pub tiles_loaded: u64,
    /// How many were scanned although there is one, since it lacks them or has them as they no longer are.
    pub tiles_stale: u64,
}

/// What [`GridWork::advance`] leads to.
#[must_use]
pub enum Stage {
    /// There are more jobs.
    Working(Box<GridWork>),
    /// The edit is complete.
    Done(Update),
}

enum Jobs {
    Floors(Vec<(IVec2, OnceLock<NewFloors>)>),
    Links(Vec<(IVec2, OnceLock<Option<Arc<[FoundLink]>>>)>),
    Graphs(Vec<((IVec2, Window), OnceLock<SmallVec<[Option<Arc<Tile>>; 2]>>)>),
    /// Each gives the links whose ends have moved in its graph.
    Filters(Vec<(LiveFilter, OnceLock<Vec<LinkId>>)>),
}

/// An edit being carried out, a tile at a time. The result does not depend on who does what.
///
/// Call [`step`](Self::step) from any number of threads until it returns false, then
/// [`advance`](Self::advance), and repeat until that is done.
pub struct GridWork {
    edit: GridEdit,
    jobs: Jobs,
    taken: AtomicUsize,
    counts: ScanCounts,
    scanned: Vec<Bounds>,
    tiles_loaded: u64,
    tiles_stale: u64,
    /// Known once the floors are.
    ground: Aftermath,
    moved_links: Vec<LinkId>,
}

fn jobs_for<K, T>(subjects: Vec<K>) -> Vec<(K, OnceLock<T>)> {
    subjects.into_iter().map(|subject| (subject, OnceLock::new())).collect()
}

impl GridWork {
    pub(super) fn new(mut edit: GridEdit) -> Self {
        edit.apply_drafts();
        Self {
            jobs: Jobs::Floors(jobs_for(in_order(edit.windows.0.keys().copied().collect()))),
            edit,
            taken: AtomicUsize::new(0),
            counts: ScanCounts::default(),
            scanned: Vec::new(),
            tiles_loaded: 0,
            tiles_stale: 0,
            ground: Aftermath::default(),
            moved_links: Vec::new(),
        }
    }

    /// Does one job. False if this stage has none left to take.
    pub fn step(&self) -> bool {
        let index = self.taken.fetch_add(1, Ordering::Relaxed);
        match &self.jobs {
            Jobs::Floors(jobs) => {
                jobs.get(index).map(|(tile, result)| drop(result.set(self.edit.find_floors(*tile))))
            }
            Jobs::Links(jobs) => {
                jobs.get(index).map(|(tile, result)| drop(result.set(self.edit.find_links(*tile))))
            }
            Jobs::Graphs(jobs) => {
                jobs.get(index).map(|(tile, result)| drop(result.set(self.derive(*tile))))
            }
            Jobs::Filters(jobs) => {
                jobs.get(index).map(|(live, result)| drop(result.set(self.follow(live))))
            }
        }
        .is_some()
    }

    /// How many jobs of this stage are still to be taken.
    pub fn jobs_left(&self) -> usize {
        self.job_count().saturating_sub(self.taken.load(Ordering::Relaxed))
    }

    /// Roughly how much of the whole edit is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        let done = 1.0 - self.jobs_left() as f32 / self.job_count().max(1) as f32;
        match self.jobs {
            Jobs::Floors(_) => 0.7 * done,
            Jobs::Links(_) => 0.7 + 0.1 * done,
            Jobs::Graphs(_) => 0.8 + 0.2 * done,
            Jobs::Filters(_) => 1.0,
        }
    }

    /// Ends this stage, first doing any jobs that are left of it.
    pub fn advance(mut self) -> Stage {
        while self.step() {}
        self.taken = AtomicUsize::new(0);
        match std::mem::replace(&mut self.jobs, Jobs::Filters(Vec::new())) {
            Jobs::Floors(jobs) => {
                for (tile, result) in jobs {
                    result.into_inner().into_iter().for_each(|new| self.keep_floors(tile, new));
                }
                let tiles = self.edit.tiles_to_link();
                self.jobs = if tiles.is_empty() {
                    self.begin_graphs()
                } else {
                    Jobs::Links(jobs_for(tiles))
                };
            }
            Jobs::Links(jobs) => {
                jobs.into_iter().for_each(|(tile, links)| {
                    self.edit.keep_links(tile, links.into_inner().flatten())
                });
                self.jobs = self.begin_graphs();
            }
            Jobs::Graphs(jobs) => {
                self.finish_graphs(jobs.into_iter().filter_map(|job| job.1.into_inner()).collect());
                let live = self.begin_revision();
                if live.is_empty() {
                    return Stage::Done(self.publish());
                }
                self.jobs = Jobs::Filters(jobs_for(live));
                if self.edit.next.variants.are_hidden {
                    return self.advance();
                }
            }
            Jobs::Filters(jobs) => {
                self.moved_links
                    .extend(jobs.into_iter().filter_map(|job| job.1.into_inner()).flatten());
                return Stage::Done(self.publish());
            }
        }
        Stage::Working(Box::new(self))
    }

    /// Does everything that is left, on this thread.
    pub fn finish(mut self) -> Update {
        loop {
            match self.advance() {
                Stage::Working(work) => self = *work,
                Stage::Done(update) => return update,
            }
        }
    }

    fn job_count(&self) -> usize {
        match &self.jobs {
            Jobs::Floors(jobs) => jobs.len(),
            Jobs::Links(jobs) => jobs.len(),
            Jobs::Graphs(jobs) => jobs.len(),
            Jobs::Filters(jobs) => jobs.len(),
        }
    }

    fn keep_floors(&mut self, tile: IVec2, new: NewFloors) {
        self.counts.add(new.counts);
        let is_new = self.edit.windows.0[&tile].iter().any(|window| window.bottom == f32::MIN);
        if self.edit.saved.is_some()
            && is_new
            && new.floors.is_some()
            && self.edit.next.floors.get(tile).is_none()
        {
            *if new.counts.columns == 0 {
                &mut self.tiles_loaded
            } else {
                &mut self.tiles_stale
            } += 1;
        }
        if let Some(floors) = new.floors.as_ref().filter(|_| new.counts.columns > 0) {
            let cell_size = self.edit.next.settings.cell_size;
            let windows = self.edit.windows.0[&tile].iter();
            self.scanned.extend(
                windows
                    .map(|window| window.columns.bounds(cell_size, floors.lowest, floors.highest)),
            );
        }
        if !new.changed.columns.is_empty() {
            self.edit.put_floors(tile, new.floors, new.changed);
        }
    }

    fn begin_graphs(&mut self) -> Jobs {
        self.ground = Aftermath::of_ground(&self.edit, self.counts.columns > 0);
        Jobs::Graphs(jobs_for(self.plain_aftermath().tiles))
    }

    fn derive(&self, (coord, changed): (IVec2, Window)) -> SmallVec<[Option<Arc<Tile>>; 2]> {
        let grid = &self.edit.next;
        grid.graphs
            .iter()
            .map(|graph| {
                derive_tile(
                    grid,
                    coord,
                    &graph.access,
                    graph.tile(coord).map(|old| (old, changed.heights())),
                )
                .map(Arc::new)
            })
            .collect()
    }

    /// The profiles' own graphs all have one filter, and so the same gates stop them.
    fn plain_aftermath(&self) -> Aftermath {
        let GridEdit { next, edited_gates, .. } = &self.edit;
        self.ground.with_gates(next, edited_gates, &next.graphs[0].access)
    }

    fn finish_graphs(&mut self, mut tiles: Vec<SmallVec<[Option<Arc<Tile>>; 2]>>) {
        let (aftermath, GridEdit { base, next, changed, .. }) =
            (self.plain_aftermath(), &mut self.edit);
        for &tile in changed.keys() {
            let [old, new] = [&base.0.floors, &next.floors]
                .map(|floors| floors.get(tile).map(|floors| &**floors));
            next.filter_index.refloor(tile, old, new);
        }
        for profile in 0..next.graphs.len() {
            let (old, tiles) =
                (&next.graphs[profile], tiles.iter_mut().map(|tiles| tiles[profile].take()));
            let (mut graph, moved) = with_tiles(
                next,
                old,
                old.access.clone(),
                &aftermath.coords(),
                tiles,
                &aftermath.disturbed,
            );
            aftermath.mark(&mut graph);
            next.graphs[profile] = graph;
            self.moved_links.extend(moved);
        }
    }

    /// Gives the grid a new revision if it needs one, and returns the filters that it has yet to serve.
    fn begin_revision(&mut self) -> Vec<LiveFilter> {
        let has_boxes = !self.changed_boxes().is_empty() || !self.edit.changed_boxes.is_empty();
        let GridEdit { base, next, .. } = &mut self.edit;
        let mut live = base.0.variants.live(&next.settings);
        // New geometry can change where a point snaps to, even if no floor changed.
        if self.counts.columns > 0
            || has_boxes
            || !self.moved_links.is_empty()
            || !Arc::ptr_eq(&next.settings, &base.0.settings)
            || !base.0.variants.are_hidden && base.0.variants.holds_more_than(&live)
        {
            next.revision += 1;
            next.variants = Arc::new(base.0.variants.successor());
        }
        live.retain(|live| next.variants.peek(live.profile, &live.filter).is_none());
        live
    }

    /// Gives a filter its graph in the new grid.
    fn follow(&self, live: &LiveFilter) -> Vec<LinkId> {
        let (GridEdit { base, next, edited_gates, rebuilt, .. }, mut moved) =
            (&self.edit, Vec::new());
        next.variants.provide(live, || {
            let Some(old) = base.0.variants.peek(live.profile, &live.filter).filter(|_| !rebuilt)
            else {
                let access = Access::new(&next.settings, live.profile, live.filter.clone());
                return vary(next, &next.graphs[live.profile], access);
            };
            let aftermath = self.ground.with_gates(next, edited_gates, &old.access);
            let mut graph;
            (graph, moved) = carry(next, old, &aftermath.tiles, &aftermath.disturbed);
            aftermath.mark(&mut graph);
            graph
        });
        moved
    }

    fn publish(mut self) -> Update {
        let mut changed = self.changed_boxes();
        let is_repeatable = self.edit.next.variants.are_hidden;
        if is_repeatable && self.edit.next.revision != self.edit.base.revision() {
            // These are all that may have moved under any filter.
            self.moved_links.extend(self.plain_aftermath().disturbed);
        }
        let GridEdit { next, changed_boxes, edited_links, .. } = self.edit;
        changed.extend(changed_boxes);
        self.moved_links.sort_unstable();
        self.moved_links.dedup();
        let moved = self.moved_links.iter().filter(|id| !edited_links.contains(id));
        let moved = moved.filter_map(|id| next.links.get(id.0));
        changed.extend(moved.flat_map(|link| link.surroundings(&next.settings)));
        if is_repeatable {
            // Their order would follow the ids of zones and links.
            changed.sort_unstable_by_key(|bounds| bounds.to_bits());
            changed.dedup();
        }
        let overfull = self.counts.overfull.map(|position| {
            let problem = format!(
                "is {}, and the column at {position} has more; raise it",
                next.settings.max_floors
            );
            InputError::new("max_floors", problem)
        });
        Update {
            grid: Grid(Arc::new(next)),
            changed,
            scanned: self.scanned,
            tiles_loaded: self.tiles_loaded,
            tiles_stale: self.tiles_stale,
            columns_cast: self.counts.columns,
            warnings: overfull.into_iter().collect(),
        }
    }

    fn changed_boxes(&self) -> Vec<Bounds> {
        let mut changed: Vec<_> = self.edit.changed.iter().collect();
        changed.sort_unstable_by_key(|(tile, _)| (tile.y, tile.x));
        let with_heights = |(tile, Window { columns, .. }): (&IVec2, &Window)| {
            let of = |grid: &Snapshot| {
                let floors = grid.floors.get(*tile)?;
                Some(columns.grown(1).bounds(
                    grid.settings.cell_size,
                    floors.lowest,
                    floors.highest,
                ))
            };
            [of(&self.edit.base.0), of(&self.edit.next)].into_iter().flatten().reduce(Bounds::union)
        };
        changed.into_iter().filter_map(with_heights).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Floor, fixtures::*};

    /// Takes the floor from some columns of row 0.
    fn cut(grid: &Grid, columns: &[i32]) -> GridEdit {
        let mut edit = grid.edit();
        columns.iter().for_each(|&x| edit.set_cell(IVec2::new(x, 0), None::<Floor>).unwrap());
        edit
    }

    #[test]
    fn jobs_shared_between_threads_give_what_one_thread_does() {
        let (grid, columns) = (field(130, 2, |_, _| '.'), [5, 32, 70, 127]);
        let mut stage = Stage::Working(Box::new(cut(&grid, &columns).into_work()));
        let shared = loop {
            match stage {
                Stage::Done(update) => break update,
                Stage::Working(work) => {
                    std::thread::scope(|scope| {
                        for _ in 0..2 {
                            scope.spawn(|| while work.step() {});
                        }
                    });
                    assert_eq!(work.jobs_left(), 0);
                    stage = work.advance();
                }
            }
        };
        let alone = cut(&grid, &columns).commit();
        assert_eq!(shared.changed, alone.changed);
        assert_eq!(dijkstra(&shared.grid, at(0, 0)), dijkstra(&alone.grid, at(0, 0)));
        assert_eq!(graph(&shared.grid).open_count, 256);
    }

    #[test]
    fn the_changed_boxes_hold_a_cell_and_its_neighbours_but_not_the_whole_tile() {
        let changed = cut(&field(20, 1, |_, _| '.'), &[10]).commit().changed;
        let is_held = |x| changed.iter().any(|bounds| bounds.contains(at(x, 0)));
        assert_eq!([6, 9, 10, 11, 14].map(is_held), [false, true, true, true, false]);
    }
}
