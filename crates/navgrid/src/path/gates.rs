//! Finds the gates that a path leads through.

use glam::Vec3;

use super::result::{PathGate, PathLink};
use crate::{graph::view::GraphView, lattice::bounds::Bounds};

impl GraphView<'_> {
    /// How near a body's axis comes to a leaf that it touches. A path keeps further from walls, so
    /// one that only passes by a door in its wall does not count.
    pub(crate) fn gate_clearance(&self) -> f32 {
        (0.85 * self.profile().radius).max(1e-3)
    }

    #[inline]
    pub(super) fn gates_along(&self, points: &[Vec3], links: &[PathLink]) -> Vec<PathGate> {
        if self.grid.gates.is_empty() { Vec::new() } else { self.find_gates(points, links) }
    }

    fn find_gates(&self, points: &[Vec3], links: &[PathLink]) -> Vec<PathGate> {
        let (body, clearance) = (self.profile(), self.gate_clearance());
        let mut gates: Vec<PathGate> = Vec::new();
        // The gates in whose doorways the last leg ended.
        let (mut within, mut links) = (Vec::new(), links.iter().peekable());
        for (point, &[from, to]) in points.array_windows().enumerate() {
            let (first, was_within) = (gates.len(), std::mem::take(&mut within));
            if links.next_if(|link| link.point == point).is_some() {
                continue;
            }
            let swept =
                Bounds::new(from.min(to), from.max(to) + Vec3::Y * body.height).grown(clearance);
            for (id, gate) in self.grid.gates.near(swept) {
                let Some([enters, leaves]) = gate.doorway.stretch_near(from, to, clearance) else {
                    continue;
                };
                let position = from.lerp(to, enters);
                if gate.doorway.is_level_with(body, position.y) {
                    within.extend((leaves == 1.0).then_some(id));
                    let found = PathGate { point, position, id, is_open: gate.is_open() };
                    gates.extend((!was_within.contains(&id)).then_some(found));
                }
            }
            gates[first..]
                .sort_by(|a, b| a.position.distance(from).total_cmp(&b.position.distance(from)));
        }
        gates
    }
}
