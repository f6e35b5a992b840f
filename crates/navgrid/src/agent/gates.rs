//! A walker asks for the gates on its way, waits for them, and gives up those that do not open.

use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::{
    corridor::Ending,
    gate_ahead::{GateAhead, SPARE, WayAhead, comes_near},
    gate_visit::{Verdict, Visit},
    navigator::{Navigator, TICK},
    situation::Situation,
    state::{WalkEvent, WalkState},
};
use crate::{
    graph::gate::{Gate, GateId},
    lattice::{bounds::Bounds, panel::Panel},
    search::query::PathQuery,
    settings::filter::NavFilter,
};

/// Seconds before a walker would have to stop at which it asks for a gate.
const NOTICE: f32 = 1.0;
/// Seconds after which gates that were given up may be tried again.
const RETRY_AFTER: f32 = 10.0;

/// Where a walker is to wait.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    pub gate: GateId,
    /// Metres from there to the end of the corridor.
    pub left: f32,
    /// The doorway and the metres to keep from it, unless there is no room for that.
    pub swing: Option<(Panel, f32)>,
    /// The way out of the swing, for one that is in it and can step back.
    pub way_back: Option<Vec2>,
    pub is_asked_for: bool,
    /// Whether the walker has come to it, or to the end of the queue for it.
    pub is_waiting: bool,
}

/// Most walkers are near no gate, and have none of this.
#[derive(Clone, Debug, Default)]
pub struct Gates {
    pub visits: Vec<Visit>,
    pub stop: Option<Stop>,
    /// The leaves that it could touch before its next tick.
    pub leaves: Vec<Panel>,
    pub given_up: Vec<GateId>,
    /// Those of them whose open leaves cut its way, so that their opening is no news.
    in_the_way: Vec<GateId>,
    given_up_for: f32,
    /// The filter that it was last shown, and the same without the gates that it has given up.
    filters: (NavFilter, NavFilter),
    last_feet: Option<Vec3>,
}

impl Gates {
    fn is_idle(&self) -> bool {
        self.visits.is_empty()
            && self.stop.is_none()
            && self.leaves.is_empty()
            && self.given_up.is_empty()
    }

    fn give_up(&mut self, gate: GateId) {
        if let Err(at) = self.given_up.binary_search(&gate) {
            self.given_up.insert(at, gate);
        }
        self.given_up_for = 0.0;
    }

    fn narrow(&mut self, filter: &NavFilter) -> &NavFilter {
        let (shown, narrowed) = &mut self.filters;
        if shown != filter || narrowed.given_up().ne(self.given_up.iter().map(|id| id.0)) {
            *shown = filter.clone();
            *narrowed = filter.clone().giving_up(self.given_up.iter().map(|id| id.0));
        }
        narrowed
    }
}

/// The metres within which a walker minds the gates on its way.
fn reach_ahead(now: &Situation) -> f32 {
    notice(now) + now.view.profile().radius + SPARE
}

/// The metres within which it could be pushed into a leaf before it looks again.
fn reach_of_leaves(now: &Situation) -> f32 {
    now.view.profile().radius + now.view.cell_size + now.gait.speed * (2.0 * TICK + now.seconds)
}

impl Navigator {
    /// The frame as it is for one who counts the gates that it has given up as locked.
    #[inline]
    pub fn narrowed<'g>(&mut self, now: &Situation<'g>) -> Option<Situation<'g>> {
        let gates = self.gates.as_mut().filter(|gates| !gates.given_up.is_empty())?;
        let view = now.view.filtered(gates.narrow(&now.view.graph.access.filter)).ok()?;
        Some(Situation { view, ..*now })
    }

    #[inline]
    pub fn stop(&self) -> Option<&Stop> {
        self.gates.as_ref()?.stop.as_ref()
    }

    /// Whether there is no gate to mind from anywhere within `bounds`.
    #[inline]
    pub fn is_far_from_gates(&self, now: &Situation, bounds: Bounds) -> bool {
        let reach = reach_ahead(now).max(reach_of_leaves(now)) + now.view.profile().height;
        self.gates.is_none() && now.view.grid.gates.near(bounds.grown(reach)).is_empty()
    }

    /// Looks for the leaves that it must not be pushed into.
    #[inline]
    pub fn look_for_leaves(&mut self, now: &Situation) {
        if now.view.grid.gates.is_empty() && self.gates.is_none() {
            return;
        }
        let (view, feet) = (&now.view, self.feet);
        let reach = reach_of_leaves(now);
        let near =
            view.grid.gates.near(Bounds::around(feet, Vec3::splat(reach + view.profile().height)));
        let leaves = near.iter().flat_map(|(_, gate)| &gate.leaves);
        self.gates.iter_mut().for_each(|gates| gates.leaves.clear());
        for leaf in leaves.filter(|leaf| comes_near(view, leaf, [feet; 2], reach)) {
            self.gates.get_or_insert_default().leaves.push(*leaf);
        }
    }

    /// `elapsed` is the seconds that this frame's tick stands for, if it has one.
    #[inline]
    pub fn mind_gates(&mut self, now: &Situation, goal: Option<&PathQuery>, elapsed: f32) {
        if !now.view.grid.gates.is_empty() || self.gates.is_some() {
            self.visit_gates(now, goal, elapsed);
        }
    }

    fn visit_gates(&mut self, now: &Situation, goal: Option<&PathQuery>, elapsed: f32) {
        let ahead = self.gates_ahead(now);
        let Some(mut gates) = self.gates.take().or_else(|| (!ahead.is_empty()).then(Box::default))
        else {
            return;
        };
        let feet = self.feet.with_y(self.floor_height());
        let moved = [gates.last_feet.replace(feet).unwrap_or(feet), feet];
        let is_queued = gates.stop.is_some_and(|stop| stop.is_waiting);
        let mut visits = std::mem::take(&mut gates.visits);
        visits.retain_mut(|visit| {
            visit.follow(&now.view, moved);
            let Some(ahead) = ahead.iter().find(|ahead| ahead.id == visit.id) else {
                let Some(has_passed) = self.outcome(now, visit, goal, is_queued, elapsed) else {
                    return true;
                };
                let event =
                    if has_passed { WalkEvent::GatePassed } else { WalkEvent::GateAbandoned };
                self.events.push(event(visit.id));
                // Or it would ask again as soon as the gate had shut, without end.
                if !has_passed && self.is_cut_off_by(now, visit) {
                    gates.give_up(visit.id);
                    gates.in_the_way.push(visit.id);
                }
                return false;
            };
            match visit.judge(ahead, elapsed) {
                Verdict::Go | Verdict::Wait => {}
                Verdict::AskAgain => self.events.push(WalkEvent::GateReached(visit.id)),
                Verdict::GiveUp => {
                    self.events.push(WalkEvent::GateAbandoned(visit.id));
                    gates.give_up(visit.id);
                    return false;
                }
            }
            true
        });
        gates.visits = visits;
        self.ask_and_stop(now, &mut gates, &ahead);
        gates.given_up_for += elapsed;
        // One that has found another way keeps to it, however long that is.
        let tries_again = gates.given_up_for > RETRY_AFTER
            && (self.planner.failure().is_some()
                || self.planner.has_new_order()
                || matches!(self.state, WalkState::Idle | WalkState::Arrived));
        let is_shut =
            |id: &GateId| now.view.grid.gates.get(*id).is_some_and(|gate| !gate.is_open());
        gates.in_the_way.retain(|_| !tries_again && !self.planner.has_new_order());
        gates.given_up.retain(|id| !tries_again && is_shut(id) || gates.in_the_way.contains(id));
        self.gates = (!gates.is_idle()).then_some(gates);
    }

    /// For a gate that is not on its way: whether the visit is over, and if so whether it has passed.
    fn outcome(
        &self,
        now: &Situation,
        visit: &mut Visit,
        goal: Option<&PathQuery>,
        is_queued: bool,
        elapsed: f32,
    ) -> Option<bool> {
        let (view, feet) = (&now.view, self.feet.with_y(self.floor_height()));
        let is_at_rest =
            matches!(self.state, WalkState::Idle | WalkState::Arrived | WalkState::Unreachable);
        let looks_through = |goal: &PathQuery| {
            self.state == WalkState::Arrived
                && goal.in_sight
                && comes_near(view, &visit.doorway, [goal.goal, feet], 0.0)
        };
        if is_at_rest && visit.is_in_sweep(view, feet) || goal.is_some_and(looks_through) {
            return None;
        }
        let has_stopped = is_at_rest || is_queued;
        let is_replanning = self.goal.is_some()
            && !self.planner.is_content()
            && self.corridor.as_ref().is_none_or(|way| way.ending == Ending::Cut);
        // A gate may have opened by being removed.
        let is_removed = !has_stopped && view.grid.gates.get(visit.id).is_none();
        let is_on_the_way = |corridor| {
            let way = WayAhead { view, corridor, feet, metres: f32::INFINITY };
            way.meeting(&visit.doorway, view.gate_clearance()).is_some()
        };
        let may_come =
            is_replanning || is_removed && self.corridor.as_ref().is_some_and(is_on_the_way);
        visit.outcome(view, feet, has_stopped, if may_come { 0.0 } else { elapsed })
    }

    /// Whether a gate has left its way by opening for it, though its goal is the same.
    fn is_cut_off_by(&self, now: &Situation, visit: &Visit) -> bool {
        let may_use =
            |gate: &Gate| gate.is_open() && now.view.graph.access.may_open(visit.id, gate);
        visit.has_waited()
            && visit.goal == self.goal.map(|goal| goal.point)
            && self.state != WalkState::Arrived
            && now.view.grid.gates.get(visit.id).is_some_and(may_use)
    }

    /// The gates on its way that it may open, nearest first.
    fn gates_ahead<'g>(&self, now: &Situation<'g>) -> SmallVec<[GateAhead<'g>; 2]> {
        let (view, feet) = (&now.view, self.feet.with_y(self.floor_height()));
        let is_going = self.crossing.is_none()
            && (self.state != WalkState::Arrived
                || self.goal.is_some_and(|goal| goal.velocity().is_some()));
        let Some(corridor) = self.corridor.as_ref().filter(|_| is_going) else {
            return SmallVec::new();
        };
        let reach = reach_ahead(now);
        let mut near =
            view.grid.gates.near(Bounds::around(feet, Vec3::splat(reach + view.profile().height)));
        let visits = self.gates.iter().flat_map(|gates| &gates.visits);
        for id in visits.clone().map(|visit| visit.id) {
            if near.iter().all(|known| known.0 != id) {
                near.extend(view.grid.gates.get(id).map(|gate| (id, gate)));
            }
        }
        let meet = |(id, gate): (GateId, &'g Gate)| {
            let is_visited = visits.clone().any(|visit| visit.id == id);
            let metres = if is_visited {
                f32::INFINITY
            } else {
                reach + 2.0 * gate.swing + gate.doorway.size.xz().max_element()
            };
            view.graph
                .access
                .may_open(id, gate)
                .then(|| WayAhead { view, corridor, feet, metres }.meet(id, gate))?
        };
        let mut ahead: SmallVec<[GateAhead; 2]> = near.into_iter().filter_map(meet).collect();
        ahead.sort_by(|a, b| a.enters.total_cmp(&b.enters));
        ahead
    }

    /// Asks for the next gate in time, and picks where to wait for the first that is in the way.
    fn ask_and_stop(&mut self, now: &Situation, gates: &mut Gates, ahead: &[GateAhead]) {
        let was_waiting = gates.stop.take().is_some_and(|stop| stop.is_waiting);
        // Gates with no room for the body between them are one: it asks for them all, and waits for all.
        let (mut rest, mut behind) = (ahead, None::<f32>);
        while let Some(first) = rest.first() {
            let (mut count, mut leaves) = (1, first.leaves);
            while let Some(next) = rest.get(count).filter(|next| next.enters < leaves + SPARE) {
                (count, leaves) = (count + 1, leaves.max(next.leaves));
            }
            let group;
            (group, rest) = rest.split_at(count);
            let swing = group.iter().map(|gate| gate.swing).fold(f32::MAX, f32::min);
            // The next of two in a row is asked for only from between them, as an airlock needs.
            let is_due = behind.is_none() && swing <= notice(now);
            for gate in group.iter().filter(|gate| is_due && !gates.given_up.contains(&gate.id)) {
                if gates.visits.iter().all(|visit| visit.id != gate.id) {
                    gates.visits.push(Visit::new(gate, self.goal.map(|goal| goal.point)));
                    self.events.push(WalkEvent::GateReached(gate.id));
                }
            }
            let visit_to = |gate: &GateAhead| gates.visits.iter().find(|visit| visit.id == gate.id);
            if let Some(barring) =
                group.iter().find(|gate| visit_to(gate).map_or(gate.is_barred, Visit::is_barred))
            {
                let others = gates
                    .visits
                    .iter()
                    .filter(|visit| group.iter().all(|gate| gate.id != visit.id));
                let behind = behind.or(others
                    .filter_map(|visit| visit.metres_to_clear(&now.view, self.feet))
                    .reduce(f32::max));
                let (metres, is_asked_for) =
                    (behind.map_or(swing, |behind| swing.max(behind)), visit_to(barring).is_some());
                let margin = barring.gate.swing + now.view.profile().radius;
                let swing = (behind.is_none() && metres < 2.0 * now.body_size())
                    .then_some((barring.gate.doorway, margin));
                gates.stop = Some(Stop {
                    gate: barring.id,
                    left: self.remaining().unwrap_or(0.0) - metres,
                    swing,
                    way_back: swing.and_then(|swing| self.way_back(now, barring.id, swing)),
                    is_asked_for,
                    is_waiting: is_asked_for
                        && (was_waiting || metres < SPARE || self.progress.stalled > 2.0 * TICK),
                });
                return;
            }
            behind = Some(leaves);
        }
    }

    fn way_back(
        &self,
        now: &Situation,
        gate: GateId,
        (doorway, margin): (Panel, f32),
    ) -> Option<Vec2> {
        let (view, (back, distance)) =
            (&now.view, doorway.way_to(self.feet).normalize_and_length());
        let step = back * (SPARE + now.gait.speed * TICK);
        let (end, radius) = (self.feet + step.extend(0.0).xzy(), view.profile().radius);
        let others =
            view.grid.gates.near(Bounds::around(end, Vec3::splat(radius + view.profile().height)));
        // Between two gates, the doorway behind it must stay free too.
        let is_nearer = |other: &Panel| {
            comes_near(view, other, [end; 2], radius + SPARE)
                && other.way_to(end).length() < other.way_to(self.feet).length()
        };
        let is_free = others.iter().all(|(id, other)| *id == gate || !is_nearer(&other.doorway));
        (distance > 0.0 && distance < margin && is_free).then_some(back)
    }

    /// What it keeps away from, and how far.
    fn barriers(&self, now: &Situation) -> impl Iterator<Item = (Panel, f32)> {
        let (gates, clearance) = (self.gates.iter(), now.view.gate_clearance());
        gates.flat_map(move |gates| {
            gates
                .leaves
                .iter()
                .map(move |leaf| (*leaf, clearance))
                .chain(gates.stop.and_then(|stop| stop.swing))
        })
    }

    /// The velocity that slides along the leaves and the swing that `velocity` runs into.
    #[cold]
    pub fn keep_off_gates(&self, now: &Situation, velocity: Vec2) -> Vec2 {
        self.barriers(now).fold(velocity, |velocity, (panel, margin)| {
            let (away, distance) = panel.way_to(self.feet).normalize_and_length();
            let excess = -velocity.dot(away) - (distance - margin).max(0.0) / now.seconds;
            if distance > 0.0 && excess > 0.0 { velocity + away * excess } else { velocity }
        })
    }

    /// Whether a move ends deeper in one of those than it began, as when a wall has turned it.
    #[cold]
    pub fn runs_into_gate(&self, now: &Situation, end: Vec2) -> bool {
        self.barriers(now).any(|(panel, margin)| {
            let [before, after] =
                [self.feet, end.extend(self.feet.y).xzy()].map(|feet| panel.way_to(feet).length());
            after < (0.98 * margin).min(before - 1e-5)
        })
    }
}

/// Metres before its stop at which a walker asks for a gate.
fn notice(now: &Situation) -> f32 {
    let (speed, acceleration) = (now.gait.speed, now.gait.acceleration);
    speed * (NOTICE + now.seconds) + speed * speed / (2.0 * acceleration) + SPARE
}
