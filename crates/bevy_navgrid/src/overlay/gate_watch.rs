//! Follows a gate's leaves: where its doorway is, when it is open, and when the grid is told.

use bevy::prelude::*;
use navgrid::{Gate, GridSettings, Key, Panel};

use super::gate::NavGate;
use crate::space::Space;

/// Leaves that stay within so many metres for so many seconds are at rest.
const REST: (f32, f64) = (0.005, 0.2);
/// The least metres and seconds between two poses of moving leaves that the grid is told.
const PACE: (f32, f64) = (0.02, 0.1);
/// Metres by which the leaves of an open gate must come back before it is shutting.
const SHUTTING: f32 = 0.05;

#[derive(Component, Clone, Default)]
pub struct GateWatch {
    placed: (Space, GlobalTransform),
    /// The `size` and the `shut_pose` that the doorway was found with.
    basis: (Option<Vec3>, Option<Transform>),
    doorway: Option<Panel>,
    widest_leaf: f32,
    /// The leaves whose shut places are part of the doorway.
    known: Vec<Entity>,
    /// Once a leaf has gone, a new one stands for it somewhere else, and adds nothing to the doorway.
    is_complete: bool,
    /// Whether it has been compared with the floor under it.
    pub is_measured: bool,
    leaves: Vec<Panel>,
    /// The places that they have kept near, and since when.
    lingering: Option<(Vec<Panel>, f64)>,
    /// While it is open: how far out its leaves have been.
    opened_to: Option<f32>,
    sent: Option<(Gate, f64)>,
    is_settled: bool,
}

/// The most metres that any leaf has moved. Infinite if one has come or gone.
fn moved(old: &[Panel], new: &[Panel]) -> f32 {
    let moved = |(old, new): (&Panel, &Panel)| {
        // Half a turn gives the same panel.
        let turn = libm::sinf(old.yaw - new.yaw).abs() * new.size.x / 2.0;
        old.center.distance(new.center) + turn + old.size.distance(new.size)
    };
    if old.len() == new.len() {
        old.iter().zip(new).map(moved).fold(0.0, f32::max)
    } else {
        f32::INFINITY
    }
}

impl GateWatch {
    /// In another space it starts afresh.
    pub fn has_moved(&mut self, space: Space, placed: GlobalTransform) -> bool {
        if self.placed.0 != space {
            *self = default();
        }
        std::mem::replace(&mut self.placed, (space, placed)) != (space, placed)
    }

    pub fn has_doorway(&self) -> bool {
        self.doorway.is_some()
    }

    /// Whether only a change of the gate or its leaves would bring any news.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn observe(
        &mut self,
        gate: &NavGate,
        (local, global): (&Transform, &GlobalTransform),
        parts: &[(Entity, Panel)],
        now: f64,
    ) {
        if self.basis != (gate.size, gate.shut_pose) {
            *self = Self { placed: self.placed, basis: (gate.size, gate.shut_pose), ..default() };
        }
        let own = gate.size.map(|size| {
            let corners =
                Panel::new(Vec3::ZERO, size).corners().map(|corner| global.transform_point(corner));
            // One that is no box is kept as it is, to be refused by name.
            let leaf =
                Panel::around(corners).filter(|_| size.cmpge(Vec3::ZERO).all() && size.is_finite());
            [(Entity::PLACEHOLDER, leaf.unwrap_or(Panel::new(global.translation(), size)))]
        });
        let parts = own.as_ref().map_or(parts, |own| own);
        let to_shut = gate.shut_pose.map(|shut| {
            global.affine()
                * local.compute_affine().inverse()
                * shut.compute_affine()
                * global.affine().inverse()
        });
        self.is_complete |=
            self.known.iter().any(|known| parts.iter().all(|part| part.0 != *known));
        for &(entity, leaf) in parts.iter().filter(|part| part.1.center.is_finite()) {
            if !self.is_complete && !self.known.contains(&entity) {
                let shut = to_shut
                    .and_then(|to_shut| {
                        Panel::around(leaf.corners().map(|corner| to_shut.transform_point3(corner)))
                    })
                    .unwrap_or(leaf);
                let both = self.doorway.map(|doorway| [doorway.corners(), shut.corners()].concat());
                self.doorway = both.and_then(Panel::around).or(Some(shut));
                self.widest_leaf = self.widest_leaf.max(shut.size.x);

                self.known.push(entity);
            }
        }
        self.leaves.clear();
        self.leaves.extend(parts.iter().map(|part| part.1));
        match &self.lingering {
            None => self.lingering = Some((self.leaves.clone(), f64::MIN)),
            Some((near, _)) if moved(near, &self.leaves) > REST.0 => {
                self.lingering = Some((self.leaves.clone(), now))
            }
            Some(_) => {}
        }
    }

    fn is_at_rest(&self, now: f64) -> bool {
        self.lingering.as_ref().is_none_or(|(_, since)| now - since >= REST.1)
    }

    /// The gate as the grid should have it.
    ///
    /// Moving leaves are not scanned, since they would cut the paths of those who wait for them. So
    /// it opens only once they rest, and shuts as soon as they start back.
    pub fn gate(&mut self, gate: &NavGate, settings: &GridSettings, now: f64) -> Option<Gate> {
        let doorway = self.doorway?;
        let mut seen =
            Gate::new(doorway).with_leaves(self.leaves.clone()).with_patience(gate.patience);
        (seen.swing, seen.key) =
            (gate.swing.unwrap_or(self.widest_leaf), gate.key.as_deref().map(Key::named));
        let out: f32 = self.leaves.iter().map(|leaf| leaf.center.distance(doorway.center)).sum();
        let furthest = match self.is_at_rest(now) || self.leaves.is_empty() {
            true => Some(out),
            false => self
                .opened_to
                .filter(|furthest| out > furthest - SHUTTING)
                .map(|furthest| furthest.max(out)),
        };
        self.opened_to = furthest.filter(|_| seen.leaves_room(settings));
        Some(if gate.open || self.opened_to.is_some() { seen.opened() } else { seen })
    }

    /// The gate, if the grid is to be told of it now.
    pub fn news(&mut self, gate: Gate, is_lacking: bool, now: f64) -> Option<Gate> {
        self.is_settled = self.is_at_rest(now);
        let is_due = self.sent.as_ref().filter(|_| !is_lacking).is_none_or(|(old, since)| {
            let terms = |of: &Gate| (of.doorway, of.key, of.swing, of.patience, of.leaves.len());
            let metres = moved(&old.leaves, &gate.leaves);
            terms(old) != terms(&gate)
                || metres >= PACE.0 && now - since >= PACE.1
                || self.is_settled && metres > REST.0
        });
        is_due.then(|| self.sent.insert((gate, now)).0.clone())
    }
}
