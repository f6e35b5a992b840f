//! The way to get some distance from a threat, on foot.

use std::sync::Arc;

use glam::Vec3;

use super::{find::Workspace, result::Path};
use crate::{
    error::PathError,
    graph::{
        cell_ref::{CellKey, CellRef},
        view::{GraphView, Identity},
    },
    search::{
        flood::{Flood, Flow},
        goal_range::GoalRange,
        query::PathQuery,
    },
};

/// How many times the distance a way must go on for, not to count as a dead end.
const HORIZON: f32 = 2.0;
/// The most cells that a threat's flood covers. Whatever lies beyond is safe.
const MOST_CELLS: u32 = 1 << 20;
const MOST_KEPT: usize = 8;

/// The revision, the graph, the threat's floor and the bits of the horizon.
type ThreatKey = (u64, Identity, CellKey, u32);

/// The floods of the latest threats, since many flee from one. The latest is first.
#[derive(Clone, Default)]
pub struct Threats(Vec<(ThreatKey, Arc<Flood>)>);

impl Threats {
    /// The flood, and how many cells were added to it.
    fn flood(&mut self, view: &GraphView, threat: CellRef, horizon: f32) -> (&Flood, u32) {
        let key = (view.revision(), view.identity(), threat.key(), horizon.to_bits());
        self.0.retain(|(known, _)| known.0 == key.0);
        if let Some(at) = self.0.iter().position(|(known, _)| *known == key) {
            self.0[..=at].rotate_right(1);
            return (&self.0[0].1, 0);
        }
        let mut flood = Flood::new(Flow::FromSources, horizon);
        flood.add_source(threat, 0);
        flood.spread(view.graph, MOST_CELLS);
        self.0.truncate(MOST_KEPT - 1);
        self.0.insert(0, (key, Arc::new(flood)));
        (&self.0[0].1, self.0[0].1.order.len() as u32)
    }
}

impl<'g> GraphView<'g> {
    pub(super) fn answer_flight(
        &self,
        query: &PathQuery,
        workspace: &mut Workspace,
        threats: &mut Threats,
    ) -> Result<Path, PathError> {
        let start = self.snap(query.start).ok_or(PathError::InvalidStart)?;
        let (refuge, is_safe) = match self.floor_of_threat(start.cell, query) {
            None => (start.cell, true),
            Some(threat) => {
                let distance = query.range / self.cell_size;
                let (flood, added) = threats.flood(self, threat, HORIZON * distance);
                workspace.expanded += added;
                self.find_refuge(start.cell, flood, distance, &mut workspace.expanded)
            }
        };
        if !is_safe && !query.partial {
            return Err(PathError::NoPath);
        }
        // The walker is first at the refuge, so it is first all along the shortest way there.
        let goal = if refuge == start.cell { query.start } else { self.center(refuge) };
        let (mode, smooth, max_expanded) = (query.mode, query.smooth, query.max_expanded);
        let query = PathQuery {
            mode,
            smooth,
            max_expanded,
            partial: query.partial,
            ..PathQuery::new(query.start, goal)
        };
        let path = self.answer(&query, workspace, None)?;
        Ok(Path { partial: path.partial || !is_safe, ..path })
    }

    /// The floor from which a threat would come. `None` if it is too far, or has no way to the walker.
    fn floor_of_threat(&self, start: CellRef<'g>, query: &PathQuery) -> Option<CellRef<'g>> {
        let is_near = |floor: &CellRef| {
            let apart = (floor.column() - start.column()).as_vec2().length() * self.cell_size;
            apart <= self.reach_of(floor.column(), query.range)
        };
        let own = self.snap(query.goal).map(|floor| floor.cell);
        if own.is_some_and(|floor| !is_near(&floor) || self.graph.reaches(floor, start)) {
            return own.filter(is_near);
        }
        // One that flies, or stands on a table, may come down anywhere that it can see.
        let below = self.nearest_reachable(start, &GoalRange::new(self, query, None));
        let (place, up) = (self.center(below), Vec3::Y * self.profile().height);
        let may_come_down = |floor: CellRef| {
            floor.height() > place.y + self.profile().step
                && self.raycast(self.center(floor) + 0.9 * up, place + 0.9 * up).is_none()
        };
        let is_within_reach = place.distance(query.goal) <= query.range && is_near(&below);
        (is_within_reach && own.is_none_or(may_come_down)).then_some(below)
    }

    /// The first floor at `distance` from the threat on the way that leads furthest from it, over
    /// floors that the walker gets to first. Also whether it is that far.
    fn find_refuge(
        &self,
        start: CellRef<'g>,
        threat: &Flood,
        distance: f32,
        expanded: &mut u32,
    ) -> (CellRef<'g>, bool) {
        /// Breaks ties towards the horizon, so that the search does not fill the open ground.
        const EAGERNESS: f32 = 1.02;
        let (graph, horizon) = (self.graph, HORIZON * distance);
        let threat_to =
            |cell: CellRef| threat.find(cell).map_or(f32::INFINITY, |slot| threat.entry(slot).cost);
        if threat_to(start) >= distance {
            return (start, true);
        }
        let judge = |cell: CellRef, cost: f32| {
            let theirs = threat_to(cell);
            (cost <= theirs * 1.0001).then(|| (horizon - theirs).max(0.0) * EAGERNESS)
        };
        let mut own = Flood::new(Flow::FromSources, f32::INFINITY);
        own.add_source(start, 0);
        let mut furthest = (-1.0, 0);
        while furthest.0 < horizon
            && let Some(slot) = own.step(graph, judge)
        {
            let theirs = threat_to(graph.cell(own.key(slot)));
            furthest = if theirs > furthest.0 { (theirs, slot) } else { furthest };
        }
        *expanded += own.order.len() as u32;
        let way = own.way_back(furthest.1).map(|slot| graph.cell(own.key(slot)));
        let first_safe = way.take_while(|cell| threat_to(*cell) >= distance).last();
        first_safe.map_or((graph.cell(own.key(furthest.1)), false), |cell| (cell, true))
    }
}
