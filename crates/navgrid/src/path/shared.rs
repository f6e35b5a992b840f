//! Decides which goals are asked for so often that one field is cheaper than a search for each.

use std::{collections::VecDeque, sync::Arc};

use rustc_hash::FxHashMap;

use super::flight::Threats;
use crate::{
    graph::{
        cell_ref::CellRef,
        view::{GraphView, Identity},
    },
    search::{field::GoalField, frontier::Corner, goal_set::GoalSet, query::PathQuery},
};

/// How many of the latest queries show which goals are in demand.
const REMEMBERED: usize = 4096;
/// A goal has no field until it is that of so many of them.
const LEAST_DEMAND: u32 = 32;
/// The floors that a field may cover for each query. They take about as long as a search does.
const FLOORS_A_QUERY: u32 = 400;
/// The most floors that one query adds to a field, so that none takes long.
const MOST_AT_ONCE: u32 = 1 << 15;
const MOST_FIELDS: usize = 8;

/// The bits of a goal's place and range.
type GoalKey = [u32; 4];

#[derive(Clone, Default)]
struct Slot {
    field: GoalField,
    /// The revision, the profile and the filter that it holds for.
    grid: (u64, Identity),
}

/// Lets queries with one goal share one field, in place of a search each. Pass it to
/// [`GridView::search_shared`](crate::GridView::search_shared), with views of one grid and its
/// later revisions. A clone shares the fields until either extends one.
#[derive(Clone, Default)]
pub struct SharedRoutes {
    latest: VecDeque<GoalKey>,
    demand: FxHashMap<GoalKey, u32>,
    /// The demand for the goal of the latest query.
    current: u32,
    /// The one that was used last is first.
    slots: Vec<Arc<Slot>>,
    pub(super) threats: Threats,
}

impl std::fmt::Debug for SharedRoutes {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("SharedRoutes")
            .field("fields", &self.slots.len())
            .finish_non_exhaustive()
    }
}

impl SharedRoutes {
    /// Counts a query, and says whether there may be anything to share for it.
    pub(crate) fn note(&mut self, query: &PathQuery) -> bool {
        if query.flees || query.goals.is_some() {
            return query.flees;
        }
        let key = query.goal.extend(query.range).to_array().map(f32::to_bits);
        self.latest.push_back(key);
        if self.latest.len() > REMEMBERED
            && let Some(oldest) = self.latest.pop_front()
            && let Some(count) = self.demand.remove(&oldest).filter(|count| *count > 1)
        {
            self.demand.insert(oldest, count - 1);
        }
        self.current = *self.demand.entry(key).and_modify(|count| *count += 1).or_insert(1);
        self.current >= LEAST_DEMAND
    }

    /// Says whether it has filled `corners`, and how many floors it has added to a field.
    pub(crate) fn route(
        &mut self,
        view: &GraphView,
        start: CellRef,
        goals: &GoalSet,
        corners: &mut Vec<Corner>,
    ) -> (bool, u32) {
        let (grid, budget) = ((view.revision(), view.identity()), self.current * FLOORS_A_QUERY);
        let reach = u64::from(goals.columns.gap_to(start.column()).max_element().unsigned_abs());
        if (2 * reach * reach).min(view.graph.open_count) > u64::from(budget) {
            return (false, 0);
        }
        let own =
            self.slots.iter().position(|slot| slot.grid == grid && slot.field.goals == *goals);
        let stale = || self.slots.iter().position(|slot| slot.grid.0 != grid.0);
        let index = own.or_else(stale).unwrap_or(self.slots.len().min(MOST_FIELDS - 1));
        self.slots.resize_with(self.slots.len().max(index + 1), Arc::default);
        self.slots[..=index].rotate_right(1);
        let slot = &mut self.slots[0];
        if own.is_none() {
            // Its memory is used again, unless a clone needs it.
            let mut field = Arc::into_inner(std::mem::take(slot)).unwrap_or_default().field;
            field.start_over(view.graph, goals);
            *slot = Arc::new(Slot { field, grid });
        }
        let size = slot.field.size();
        let limit = budget.min(size + MOST_AT_ONCE);
        let route = slot.field.find(start).or_else(|| {
            (size < limit).then(|| Arc::make_mut(slot).field.spread_to(view.graph, start, limit))?
        });
        route.inspect(|index| slot.field.route_from(*index, corners));
        (route.is_some(), slot.field.size() - size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Link, SearchMode, fixtures::*};

    #[test]
    fn a_goal_in_demand_is_searched_once_and_its_paths_are_the_cheapest() {
        let ground = field(60, 40, |x, z| match (x, z) {
            (20, 3..) | (40, ..37) => '#',
            (25..35, 10..30) => '~',
            _ => '.',
        });
        let links = [
            Link::one_way(at(5, 35), at(30, 35)),
            Link::one_way(at(50, 2), at(10, 2)).with_cost(1.0),
        ];
        let (grid, mut shared) = (with_links(&ground, links), SharedRoutes::default());
        let (view, mut expanded) = (grid.default_view(), 0);
        for nth in 0..400 {
            let query = PathQuery::new(at(nth % 20, nth / 10), at(55, 2))
                .with_mode(SearchMode::Exact)
                .with_smooth(false);
            let report = view.search_shared(&query, &mut shared);
            let (path, own) = (report.result.unwrap(), grid.find_path(&query).unwrap());
            assert!(
                (path.cost() - own.cost()).abs() < 1e-3 && view.is_path_open(&path),
                "{path:?}"
            );
            assert_eq!(
                (path.start(), path.end(), path.links().len()),
                (own.start(), own.end(), own.links().len())
            );
            expanded += if nth < LEAST_DEMAND as i32 { 0 } else { report.expanded };
        }
        assert!((1..=60 * 40).contains(&expanded), "{expanded}");
    }
}
