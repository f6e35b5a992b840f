//! Decides when an obstacle that moves is scanned again.

use bevy::prelude::Entity;

use super::{
    components::DynamicObstacle,
    solid::{Pose, Solid},
};

/// Seconds within `min_move` of one pose after which an obstacle is at rest.
const REST_AFTER: f64 = 0.25;
/// Seconds without any move after which its pose is taken to be final.
const FINAL_AFTER: f64 = 0.05;

#[derive(Clone)]
pub struct ObstaclePace {
    pub settings: DynamicObstacle,
    pub latest: Solid,
    /// The gate that it is a leaf of.
    pub gate: Option<Entity>,
    /// Metres from its origin to its furthest point.
    pub reach: f32,
    scanned: Option<Solid>,
    scanned_at: f64,
    moved_at: f64,
    /// The pose that it has kept near, and since when.
    lingering: (Pose, f64),
}

pub enum Verdict {
    Current,
    /// Its latest pose is still to be scanned.
    Later,
    Scan(Option<Solid>),
}

fn reach_of(solid: &Solid) -> f32 {
    let local = solid.local_bounds();
    local.min.abs().max(local.max.abs()).length().min(1e9)
}

impl ObstaclePace {
    /// `scanned` is what the grid has of it.
    pub fn new(settings: DynamicObstacle, latest: Solid, scanned: Option<Solid>, now: f64) -> Self {
        Self {
            settings,
            reach: reach_of(&latest),
            lingering: (latest.pose, now),
            latest,
            gate: None,
            scanned,
            scanned_at: f64::MIN,
            moved_at: now,
        }
    }

    /// How far its furthest point may be from where it is in `pose`.
    fn distance_from(&self, pose: &Pose) -> f32 {
        self.latest.pose.translation.distance(pose.translation)
            + self.latest.pose.turn_to(pose) * self.reach
    }

    pub fn observe(&mut self, solid: Solid, now: f64) {
        let is_reshaped = !self.latest.is_same_thing(&solid);
        if is_reshaped || self.latest.pose != solid.pose {
            self.moved_at = now;
        }
        if is_reshaped {
            (self.reach, self.latest) = (reach_of(&solid), solid);
        } else {
            // The scan keeps what it has worked out about a shape for as long as it gets that one.
            self.latest.pose = solid.pose;
        }
        if self.distance_from(&self.lingering.0) > self.settings.min_move {
            self.lingering = (self.latest.pose, now);
        }
    }

    /// An obstacle `is_left_out` if it has fallen far below the level, or is the leaf of a shut gate.
    pub fn judge(&mut self, now: f64, is_left_out: bool) -> Verdict {
        let is_restless = self.settings.only_at_rest && now - self.lingering.1 < REST_AFTER;
        let is_due = match &self.scanned {
            None if is_left_out => return Verdict::Current,
            None => !is_restless,
            Some(_) if is_left_out || is_restless => true,
            Some(old) => {
                let is_same = old.is_same_thing(&self.latest);
                if is_same && old.pose == self.latest.pose {
                    return Verdict::Current;
                }
                let has_moved = !is_same || self.distance_from(&old.pose) >= self.settings.min_move;
                let has_waited = now - self.scanned_at >= f64::from(self.settings.min_interval);
                has_waited && has_moved
                    || now - self.moved_at
                        >= FINAL_AFTER.max(f64::from(self.settings.min_interval).min(REST_AFTER))
            }
        };
        if !is_due {
            return Verdict::Later;
        }
        // Appearing is not a move, so the first move is not held up.
        self.scanned_at = if self.scanned.is_some() { now } else { f64::MIN };
        self.scanned = (!is_left_out && !is_restless).then(|| self.latest.clone());
        Verdict::Scan(self.scanned.clone())
    }

    pub fn into_scanned(self) -> Option<Solid> {
        self.scanned
    }

    pub fn is_scanned(&self) -> bool {
        self.scanned.is_some()
    }
}
