//! What the grid does not know of, and a walker has found in its way.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::{
    graph::{
        view::GraphView,
        zone::{Footprint, Zone},
    },
    settings::area::Cost,
};

/// The most that a walker remembers. The oldest go first.
pub const MOST_KEEP_OUTS: usize = 96;

/// A disc on the ground that a walker plans round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeepOut {
    pub center: Vec3,
    pub radius: f32,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// It is remembered while it stands there.
    Body,
    /// Something that the grid does not know of, and the seconds until that is forgotten.
    Unseen(f32),
    /// One of a jam that does not clear, likewise.
    Jam(f32),
}

#[derive(Clone, Debug, Default)]
pub struct KeepOuts(Vec<KeepOut>);

pub fn distance_to_segment(point: Vec2, start: Vec2, end: Vec2) -> f32 {
    let along = (point - start).dot(end - start) / start.distance_squared(end).max(1e-12);
    point.distance(start.lerp(end, along.clamp(0.0, 1.0)))
}

impl KeepOuts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &KeepOut> {
        self.0.iter()
    }

    pub fn add(&mut self, disc: KeepOut) {
        self.0.retain(|known| known.center.distance(disc.center) > disc.radius / 2.0);
        self.0.push(disc);
        self.0.drain(..self.0.len().saturating_sub(MOST_KEEP_OUTS));
    }

    pub fn age(&mut self, seconds: f32) {
        self.0.retain_mut(|disc| match &mut disc.cause {
            Cause::Body => true,
            Cause::Unseen(left) | Cause::Jam(left) => {
                *left -= seconds;
                *left > 0.0
            }
        });
    }

    pub fn has_unseen(&self) -> bool {
        self.0.iter().any(|disc| matches!(disc.cause, Cause::Unseen(_)))
    }

    #[inline]
    pub fn has_jam(&self) -> bool {
        self.0.iter().any(|disc| matches!(disc.cause, Cause::Jam(_)))
    }

    pub fn forget_jam(&mut self) {
        self.0.retain(|disc| !matches!(disc.cause, Cause::Jam(_)));
    }

    /// Shrinks or drops the discs that leave no room for a body at `feet`.
    pub fn free(&mut self, view: &GraphView, feet: Vec3) {
        let room = view.profile().radius + view.cell_size;
        self.0.retain_mut(|disc| {
            disc.radius = disc.radius.min(disc.center.distance(feet) - room);
            disc.radius > 0.0
        });
    }

    /// Whether a disc stands for a body of this radius.
    pub fn has_body_at(&self, feet: Vec3, radius: f32) -> bool {
        self.0.iter().any(|disc| disc.center.distance(feet) < radius)
    }

    /// Forgets the bodies that have gone, and says whether any had.
    pub fn retain_bodies(&mut self, is_there: impl Fn(&KeepOut) -> bool) -> bool {
        let count = self.0.len();
        self.0.retain(|disc| disc.cause != Cause::Body || is_there(disc));
        self.0.len() < count
    }

    /// Whether a body that walks a line would come nearer to a disc than it may, and than it is.
    pub fn lie_across(&self, view: &GraphView, from: Vec3, to: Vec3) -> bool {
        let body = view.profile();
        self.0.iter().any(|disc| {
            let center = disc.center.xz();
            let least = (disc.radius + 0.85 * body.radius).min(center.distance(from.xz()) - 1e-3);
            (from.y.min(to.y) - body.height..from.y.max(to.y) + body.height)
                .contains(&disc.center.y)
                && distance_to_segment(center, from.xz(), to.xz()) < least
        })
    }

    pub fn zones(&self, view: &GraphView) -> Arc<[Zone]> {
        // High enough to cover the ground on a slope, and low enough to spare the storey below.
        let height = view.profile().step + 0.1;
        let zone = |disc: &KeepOut| {
            let center = disc.center + Vec3::Y * height / 2.0;
            Zone::new(center, Footprint::Circle(disc.radius), Cost::Impassable).with_height(height)
        };
        self.0.iter().map(zone).collect()
    }
}
