//! Where one who flees is to stop, when others flee the same way.

use bevy::prelude::*;
use navgrid::{Path, WalkState};

use super::{
    goal::NavTarget,
    order::{Order, Source},
};

/// In ranges, how much further it goes when it finds the nearest refuge full. That doubles each time.
const FURTHER: [f32; 2] = [4.0, 16.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Refuge {
    place: Vec3,
    range: f32,
    source: Source,
}

impl Refuge {
    /// Whether it is out of the threat's reach, and not just the furthest place from it.
    pub fn is_safe(&self) -> bool {
        self.source != Source::Cornered
    }

    pub fn order(&self) -> Order {
        Order { target: NavTarget::point(self.place).within(self.range), source: self.source }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Flight {
    /// Metres beyond its distance that it goes, to pass those who have stopped in its way.
    further: f32,
    /// Whether it has been found held back in danger, and has yet to be given a further refuge.
    pub must_go_on: bool,
    /// What the open question added to the distance.
    asked_beyond: f32,
    /// Whether it has arrived since it was last in danger.
    has_arrived: bool,
}

impl Flight {
    pub fn observe(&mut self, refuge: &Refuge, state: WalkState) {
        if state == WalkState::Arrived && refuge.is_safe() && !self.must_go_on {
            (self.further, self.has_arrived) = (0.0, true);
        }
    }

    /// The distance to ask for. One that is held back first asks whether it is safe where it is.
    pub fn distance_to_ask(&mut self, distance: f32, range: f32, state: WalkState) -> f32 {
        let may_stay = state == WalkState::HeldBack && !self.must_go_on;
        self.asked_beyond = if may_stay { 0.0 } else { self.further };
        // It stops short of its refuge by the range, and keeps still for as much again.
        if distance >= 0.0 { distance + 2.0 * range + self.asked_beyond } else { distance }
    }

    /// The refuge that an answer gives, unless the `old` one stands.
    pub fn take_answer(
        &mut self,
        path: &Path,
        old: Option<&Refuge>,
        state: WalkState,
        range: f32,
    ) -> Option<Refuge> {
        let was_safe = old.map(Refuge::is_safe);
        let is_safe = !path.is_partial() || self.asked_beyond > 0.0 && was_safe == Some(true);
        // It asked for more than it needs, so a place that near is no reason to move again.
        let is_there = path.length() <= range;
        self.must_go_on =
            state == WalkState::HeldBack && is_safe && !is_there && self.asked_beyond == 0.0;
        if self.must_go_on {
            self.further = (2.0 * self.further).clamp(FURTHER[0] * range, FURTHER[1] * range);
        }
        if was_safe == Some(is_safe) && (self.must_go_on || is_there && state == WalkState::Arrived)
        {
            return None;
        }
        self.has_arrived &= is_safe && is_there;
        let source = match (is_safe, self.has_arrived) {
            (false, _) => Source::Cornered,
            (true, false) => Source::Target,
            (true, true) => Source::Sheltered,
        };
        Some(Refuge { place: path.end(), range, source })
    }
}
