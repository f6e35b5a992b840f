//! One walker's business at one gate, from asking for it to leaving it behind.

use std::cmp::Reverse;

use glam::Vec3;

use super::gate_ahead::{GateAhead, SPARE, comes_near};
use crate::{
    graph::{gate::GateId, view::GraphView},
    lattice::panel::Panel,
};

/// Seconds without a move after which a gate's leaves are at rest.
const AT_REST: f32 = 0.35;
/// How many times its patience a walker waits for leaves that keep moving.
const MOST_PATIENCES: f32 = 8.0;
/// Seconds for which a gate must be off the way before it is let go, since a new path may be coming.
const GRACE: f32 = 0.5;
/// The most seconds that one frame counts for, since the game has had but one chance to move a leaf.
const LONGEST_FRAME: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Go,
    Wait,
    /// It was in the way, and has to be asked for anew.
    AskAgain,
    GiveUp,
}

#[derive(Clone, Debug)]
pub struct Visit {
    pub id: GateId,
    /// Kept, since a gate may open by being removed.
    pub doorway: Panel,
    swing: f32,
    sweep: Panel,
    /// The goal that it was begun for.
    pub goal: Option<Vec3>,
    leaves: Vec<Panel>,
    is_barred: bool,
    has_entered: bool,
    /// Whether the body is on the other side than it came from.
    has_crossed: bool,
    /// Whether the leaves have moved since the gate was last asked for, and the last time to shut.
    has_shut: bool,
    still_for: f32,
    waited: f32,
    off_the_way_for: f32,
}

impl Visit {
    pub fn new(GateAhead { id, gate, is_barred, .. }: &GateAhead, goal: Option<Vec3>) -> Self {
        Self {
            id: *id,
            doorway: gate.doorway,
            swing: gate.swing,
            sweep: gate.sweep,
            goal,
            leaves: gate.leaves.clone(),
            is_barred: *is_barred,
            has_entered: false,
            has_crossed: false,
            has_shut: false,
            still_for: 0.0,
            waited: 0.0,
            off_the_way_for: 0.0,
        }
    }

    pub fn is_barred(&self) -> bool {
        self.is_barred
    }

    pub fn has_waited(&self) -> bool {
        self.waited > 0.0
    }

    /// Whether the leaves would hit a body when they shut.
    pub fn is_in_sweep(&self, view: &GraphView, feet: Vec3) -> bool {
        comes_near(view, &self.sweep, [feet; 2], view.profile().radius)
    }

    /// The metres that a body which has come through must go on for, to be clear of the doorway.
    pub fn metres_to_clear(&self, view: &GraphView, feet: Vec3) -> Option<f32> {
        let metres = view.profile().radius + SPARE - self.doorway.way_to(feet).length();
        (self.has_entered && metres > SPARE / 2.0).then_some(metres)
    }

    /// Takes note of the body's move since the last call.
    pub fn follow(&mut self, view: &GraphView, moved: [Vec3; 2]) {
        let is_in_doorway = comes_near(view, &self.doorway, moved, view.gate_clearance());
        let [before, after] =
            moved.map(|feet| self.doorway.local(feet)[self.doorway.axes()[1]] > 0.0);
        self.has_crossed ^= is_in_doorway && before != after;
        self.has_entered =
            self.has_crossed || !self.is_barred && (self.has_entered || is_in_doorway);
    }

    /// For a gate that is on the way.
    pub fn judge(
        &mut self,
        GateAhead { gate, is_barred, .. }: &GateAhead,
        elapsed: f32,
    ) -> Verdict {
        let elapsed = elapsed.min(LONGEST_FRAME);
        (self.still_for, self.off_the_way_for) = (self.still_for + elapsed, 0.0);
        self.sweep = if gate.is_open() { gate.sweep } else { self.sweep };
        if self.leaves != gate.leaves {
            let openness = |leaves: &[Panel]| {
                let out = leaves.iter().map(|leaf| leaf.center.distance(self.doorway.center));
                (Reverse(leaves.len()), out.sum::<f32>())
            };
            (self.still_for, self.has_shut) =
                (0.0, openness(&gate.leaves) < openness(&self.leaves));
            self.leaves.clone_from(&gate.leaves);
        }
        // A leaf that has left the way may yet swing through the place where the body would go.
        let is_swinging = self.is_barred && !gate.is_open() && self.still_for < AT_REST;
        let was_barred = std::mem::replace(&mut self.is_barred, *is_barred || is_swinging);
        // Its patience is for the gate in its way, however long that has stood so.
        self.still_for = if was_barred { self.still_for } else { 0.0 };
        self.waited += if self.is_barred { elapsed } else { 0.0 };
        if !self.is_barred {
            Verdict::Go
        } else if self.waited > MOST_PATIENCES * gate.patience.max(AT_REST) {
            Verdict::GiveUp
        } else if self.has_shut && (!was_barred || self.still_for >= AT_REST) {
            (self.has_shut, self.still_for) = (false, 0.0);
            Verdict::AskAgain
        } else if self.still_for > gate.patience.max(AT_REST) && !self.has_shut {
            Verdict::GiveUp
        } else {
            Verdict::Wait
        }
    }

    /// For a gate that is not on the way: whether the visit is over, and if so whether it has passed.
    /// One that `has_stopped` need not be out of the swing.
    pub fn outcome(
        &mut self,
        view: &GraphView,
        feet: Vec3,
        has_stopped: bool,
        elapsed: f32,
    ) -> Option<bool> {
        (self.off_the_way_for, self.is_barred) = (self.off_the_way_for + elapsed, false);
        let is_within = |metres: f32| {
            comes_near(view, &self.doorway, [feet; 2], view.profile().radius + metres)
        };
        match self.has_entered {
            true => {
                (!is_within(if has_stopped { 0.0 } else { self.swing + SPARE })).then_some(true)
            }
            false => (self.off_the_way_for > GRACE).then_some(false),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Gate;

    /// The verdicts other than waiting, each with its tenth of a second, while the leaf is slid so far.
    fn verdicts(slid: impl Fn(u32) -> f32) -> Vec<(u32, Verdict)> {
        let panel = |x: f32| Panel::new(Vec3::X * x, Vec3::ONE);
        let gate = |tenth: u32| {
            Gate::new(panel(0.0)).with_patience(1.05).with_leaves([panel(slid(tenth))])
        };
        fn ahead(gate: &Gate) -> GateAhead<'_> {
            GateAhead {
                id: GateId(0),
                gate,
                swing: 0.0,
                enters: 1.0,
                leaves: 2.0,
                is_barred: gate.leaves[0].center.x < 1.0,
            }
        }
        let (mut visit, mut verdicts) = (Visit::new(&ahead(&gate(0)), None), Vec::new());
        for tenth in 1.. {
            let verdict = visit.judge(&ahead(&gate(tenth)), 0.1);
            verdicts.extend((verdict != Verdict::Wait).then_some((tenth, verdict)));
            if matches!(verdict, Verdict::Go | Verdict::GiveUp) {
                break;
            }
        }
        verdicts
    }

    #[test]
    fn a_slow_gate_is_waited_for_until_it_rests() {
        assert_eq!(verdicts(|tenth| tenth.min(40) as f32 / 32.0), [(44, Verdict::Go)]);
    }

    #[test]
    fn a_gate_that_opens_by_fits_is_asked_for_once() {
        assert_eq!(verdicts(|tenth| (tenth / 6).min(4) as f32 / 4.0), [(28, Verdict::Go)]);
    }

    #[test]
    fn a_gate_that_falls_shut_is_asked_for_again_and_one_that_never_opens_is_given_up() {
        assert_eq!(verdicts(|_| 0.0), [(11, Verdict::GiveUp)]);
        assert_eq!(
            verdicts(|tenth| f32::from(tenth == 3) / 2.0),
            [(8, Verdict::AskAgain), (19, Verdict::GiveUp)]
        );
        assert_eq!(verdicts(|tenth| (tenth % 2) as f32 / 2.0).last().unwrap().1, Verdict::GiveUp);
    }
}
