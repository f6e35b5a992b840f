//! What a search makes for, and how far it guesses that to be.

use glam::{IVec2, Vec3};
use smallvec::SmallVec;

use super::Metric;
use crate::{
    Bounds, GoalVolume, GridView, PathQuery,
    grid::{graph::Graph, lattice::CellRect, spot::Spot},
};

/// How a search ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Found,
    Limit,
    Exhausted,
}

/// The surroundings of a goal in which a path may end.
#[derive(Clone, Copy)]
pub struct Vicinity<'q> {
    point: Vec3,
    volume: Option<&'q dyn GoalVolume>,
    pub range: f32,
    waist: f32,
}

impl<'q> Vicinity<'q> {
    /// `snapped` is the floor that the query's goal point stands on.
    pub fn new<'g>(view: &GridView<'g>, query: &'q PathQuery, snapped: Option<Spot<'g>>) -> Self {
        Self {
            point: snapped.map_or(query.goal, |spot| query.goal.with_y(view.height_at(spot))),
            volume: query.volume.as_deref(),
            range: query.range,
            waist: view.profile().height / 2.0,
        }
    }

    /// The distance from a body's feet. A volume may float, so the waist counts for it too.
    pub fn distance(&self, feet: Vec3) -> f32 {
        match self.volume {
            Some(volume) => volume.distance(feet).min(volume.distance(feet + Vec3::Y * self.waist)),
            None => feet.distance(self.point),
        }
    }

    /// Holds all feet at distance zero.
    pub fn core(&self) -> Bounds {
        let of_volume = |volume: &dyn GoalVolume| Bounds {
            min: volume.bounds().min - Vec3::Y * self.waist,
            ..volume.bounds()
        };
        self.volume.map_or(Bounds::new(self.point, self.point), of_volume)
    }
}

/// A cost to the goal that is never too high, even with cheap ground and teleporters.
pub struct Guide {
    metric: Metric,
    least_cost: f64,
    goal: CellRect,
    /// The least that any route costs from where it enters its last shortcut.
    by_shortcut: f64,
    /// Where shortcuts start. Empty if there are too many to be worth measuring to.
    entries: SmallVec<[IVec2; Self::MOST_ENTRIES]>,
}

impl Guide {
    const MOST_ENTRIES: usize = 8;

    pub fn new(graph: &Graph, goal: CellRect) -> Self {
        let least_cost = f64::from(graph.least_cost());
        let mut guide = Self {
            metric: graph.metric,
            least_cost,
            goal,
            by_shortcut: f64::INFINITY,
            entries: SmallVec::new(),
        };
        let mut count = 0;
        for hop in &graph.links.hops {
            if hop.cost < guide.walking((hop.to.column - hop.from.column).abs()) {
                guide.by_shortcut =
                    guide.by_shortcut.min(hop.cost + guide.walking(goal.gap_to(hop.to.column)));
                count += 1;
                guide.entries.extend((count <= Self::MOST_ENTRIES).then_some(hop.from.column));
            }
        }
        if count > Self::MOST_ENTRIES {
            guide.entries.clear();
        }
        guide
    }

    pub fn has_shortcuts(&self) -> bool {
        self.by_shortcut.is_finite()
    }

    #[inline]
    fn walking(&self, gap: IVec2) -> f64 {
        self.metric.estimate(gap) * self.least_cost
    }

    #[inline]
    pub fn estimate(&self, column: IVec2) -> f64 {
        let direct = self.walking(self.goal.gap_to(column));
        if direct <= self.by_shortcut {
            return direct;
        }
        let to_entry =
            self.entries.iter().map(|entry| self.walking((*entry - column).abs())).reduce(f64::min);
        direct.min(self.by_shortcut + to_entry.unwrap_or(0.0))
    }
}
