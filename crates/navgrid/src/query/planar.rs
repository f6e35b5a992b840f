//! Questions and answers as they lie in a plane.

use std::sync::Arc;

use glam::Vec3;

use super::{cells::CellInfo, field::Spot};
use crate::{
    graph::{
        links::Link,
        zone::{Footprint, Zone},
    },
    lattice::bounds::Bounds,
    path::{
        find::SearchReport,
        result::{Path, PathGate},
    },
    plane::mapping::{Mapping, Planar},
    search::{
        goal_list::GoalList,
        query::{GoalVolume, Goals, PathQuery},
    },
};

#[derive(Debug)]
struct MappedVolume(Arc<dyn GoalVolume>, Mapping);

impl GoalVolume for MappedVolume {
    fn bounds(&self) -> Bounds {
        self.1.map(self.0.bounds())
    }

    /// It is measured through the volume's middle, whatever its z.
    fn distance(&self, point: Vec3) -> f32 {
        let (back, middle) = (self.1.reversed(), self.0.bounds().center());
        self.1.map(self.0.distance(middle + back.vector(point - self.1.map(middle))))
    }
}

impl Planar for Arc<dyn GoalVolume> {
    fn mapped(self, by: Mapping) -> Self {
        Arc::new(MappedVolume(self, by))
    }
}

impl Planar for PathQuery {
    fn mapped(self, by: Mapping) -> Self {
        let goals = self.goals.map(|Goals(list)| {
            let (points, volumes) = (by.map(list.points.clone()), by.map(list.volumes.clone()));
            Goals(Arc::new(GoalList::new(points, volumes)))
        });
        let [start, goal] = by.map([self.start, self.goal]);
        Self { start, goal, goals, range: by.map(self.range), volume: by.map(self.volume), ..self }
    }
}

impl Planar for Path {
    fn mapped(self, by: Mapping) -> Self {
        let gate = |gate: PathGate| PathGate { position: by.map(gate.position), ..gate };
        let gates = self.gates.into_iter().map(gate).collect();
        Self { points: by.map(self.points), cost: by.map(self.cost), gates, ..self }
    }
}

impl Planar for SearchReport {
    fn mapped(self, by: Mapping) -> Self {
        Self { result: by.map(self.result), trace: by.map(self.trace), ..self }
    }
}

impl Planar for Zone {
    fn mapped(self, by: Mapping) -> Self {
        let footprint = match self.footprint {
            Footprint::Circle(radius) => Footprint::Circle(by.map(radius)),
            Footprint::Rectangle(size) => Footprint::Rectangle(size.map(|side| by.map(side))),
        };
        Self { center: by.map(self.center), yaw: by.angle(self.yaw), footprint, ..self }
    }
}

impl Planar for Link {
    fn mapped(self, by: Mapping) -> Self {
        let [start, end] = by.map([self.start, self.end]);
        Self { start, end, cost: by.map(self.cost), width: by.map(self.width), ..self }
    }
}

impl Planar for CellInfo {
    fn mapped(self, by: Mapping) -> Self {
        Self { position: by.map(self.position), ..self }
    }
}

impl Planar for Spot {
    fn mapped(self, by: Mapping) -> Self {
        Self { position: by.map(self.position), cost: by.map(self.cost), ..self }
    }
}
