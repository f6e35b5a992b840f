//! Where a corridor runs into the gates along it.

use glam::{Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::corridor::Corridor;
use crate::{
    graph::{
        gate::{Gate, GateId},
        view::GraphView,
    },
    lattice::panel::Panel,
};

/// Metres that a body leaves between itself and a swing, or the doorway behind it.
pub const SPARE: f32 = 0.1;

/// How a corridor meets one gate. Distances are metres along it, from the walker.
pub struct GateAhead<'g> {
    pub id: GateId,
    pub gate: &'g Gate,
    /// Where the body comes into the swing, comes to the gate, and is clear of the doorway again.
    pub swing: f32,
    pub enters: f32,
    pub leaves: f32,
    /// Whether it would walk into a leaf.
    pub is_barred: bool,
}

/// A part of a corridor that is near a panel.
#[derive(Clone, Copy)]
struct Stretch {
    metres: [f32; 2],
    /// The corner before it, and where it begins.
    from: Vec3,
    first: Vec3,
}

/// The next `metres` of a corridor.
pub struct WayAhead<'a, 'g> {
    pub view: &'a GraphView<'g>,
    pub corridor: &'a Corridor,
    pub feet: Vec3,
    pub metres: f32,
}

impl<'g> WayAhead<'_, 'g> {
    fn stretches(&self, panel: &Panel, margin: f32) -> SmallVec<[Stretch; 2]> {
        let (mut found, mut from, mut walked) = (SmallVec::<[Stretch; 2]>::new(), self.feet, 0.0);
        for to in self.corridor.walked_points() {
            let length = from.distance(to);
            if let Some(shares) = panel.stretch_near(from, to, margin) {
                let metres = shares.map(|share| walked + share * length);
                match found.last_mut() {
                    Some(last) if last.metres[1] + 1e-3 >= metres[0] => last.metres[1] = metres[1],
                    _ if metres[0] > self.metres => break,
                    _ => found.push(Stretch { metres, from, first: from.lerp(to, shares[0]) }),
                }
            } else if walked > self.metres {
                break;
            }
            (from, walked) = (to, walked + length);
        }
        found
    }

    /// The first stretch that is on the panel's own storey.
    pub fn meeting(&self, panel: &Panel, margin: f32) -> Option<[f32; 2]> {
        let view = self.view;
        // A leg may climb stairs and then cross a landing, so its ends do not give its heights.
        let floor = |Stretch { from, first, .. }: &Stretch| match view.locate_near(*from) {
            Some((start, _)) => view.height_at(view.slide(start, view.delta_to(start, *first))),
            None => first.y,
        };
        let mut stretches = self.stretches(panel, margin).into_iter();
        stretches
            .find(|stretch| panel.is_level_with(view.profile(), floor(stretch)))
            .map(|stretch| stretch.metres)
    }

    pub fn meet(&self, id: GateId, gate: &'g Gate) -> Option<GateAhead<'g>> {
        let (clearance, radius) = (self.view.gate_clearance(), self.view.profile().radius);
        // A body that a leaf has closed on may go any way that takes it no deeper.
        let into_leaf = |leaf: &Panel| {
            let margin = clearance.min(leaf.way_to(self.feet).length() * 0.98);
            (margin > 0.0).then(|| self.meeting(leaf, margin)).flatten()
        };
        let barred = gate.leaves.iter().filter_map(into_leaf).min_by(|a, b| a[0].total_cmp(&b[0]));
        let through = self.meeting(&gate.doorway, clearance);
        let [enters, leaves] = [barred, through]
            .into_iter()
            .flatten()
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        let around = |margin: f32| {
            let mut stretches =
                self.stretches(&gate.doorway, margin).into_iter().map(|stretch| stretch.metres);
            stretches.find(|metres| metres[1] >= enters).filter(|metres| metres[0] <= leaves)
        };
        let swing = around(gate.swing + radius + SPARE)
            .map_or(enters - SPARE, |metres| metres[0].min(enters));
        let leaves = around(radius + SPARE).map_or(leaves, |metres| metres[1].max(leaves));
        Some(GateAhead { id, gate, swing, enters, leaves, is_barred: barred.is_some() })
    }
}

/// Whether a body that goes from one point to another comes within `margin` of a panel.
pub fn comes_near(view: &GraphView, panel: &Panel, [from, to]: [Vec3; 2], margin: f32) -> bool {
    panel.is_level_with(view.profile(), to.y)
        && (from.xz() - to.xz()).is_finite()
        && panel.stretch_near(from, to, margin).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{PathQuery, agent::corridor::Ending, fixtures::*};

    /// How the way along a row of cells, which climbs at its start, meets a gate at x = 12.
    fn meeting(bottom: f32, leaves_at: &[f32]) -> Option<([f32; 3], bool)> {
        let grid = map(&["01234567888888888"]);
        let path = grid.find_path(&PathQuery::new(at(0, 0), at(16, 0).with_y(2.0))).unwrap();
        let panel = |z: f32| Panel::new(Vec3::new(12.0, bottom + 0.5, z), Vec3::new(0.2, 1.0, 1.0));
        let gate =
            Gate::new(panel(0.5)).with_leaves(Vec::from_iter(leaves_at.iter().map(|z| panel(*z))));
        let corridor = Corridor::new(&path, Ending::Point, path.end());
        let way =
            WayAhead { view: &view(&grid), corridor: &corridor, feet: at(0, 0), metres: 20.0 };
        let along = 16.0 / 16.0_f32.hypot(2.0);
        way.meet(GateId(0), &gate).map(|ahead| {
            (
                [ahead.swing, ahead.enters, ahead.leaves].map(|metres| 0.5 + metres * along),
                ahead.is_barred,
            )
        })
    }

    #[test]
    fn the_body_stops_before_the_swing_and_is_through_when_it_is_clear() {
        let (places, is_barred) = meeting(2.0, &[0.5]).unwrap();
        places
            .into_iter()
            .zip([10.4, 11.56, 12.6])
            .for_each(|(x, expected)| assert_near(x, expected));
        assert!(is_barred && !meeting(2.0, &[1.4]).unwrap().1);
    }

    #[test]
    fn a_gate_counts_by_the_real_height_of_the_ground() {
        assert!(meeting(3.5, &[0.5]).is_some() && meeting(1.2, &[0.5]).is_none());
    }
}
