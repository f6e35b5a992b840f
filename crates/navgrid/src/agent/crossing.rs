use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::graph::{links::LinkId, view::GraphView};

/// A walker's passage over one link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::steering::crossing")]
pub struct LinkCrossing {
    /// The link.
    pub link: LinkId,
    /// The floor at which it is entered.
    pub from: Vec3,
    /// The floor at which it is left.
    pub to: Vec3,
    /// Whether the walker waits for its owner to carry it over.
    pub handed_over: bool,
    /// The point to make for next.
    pub(crate) via: Vec3,
    /// How many times its walking speed the walker moves at.
    haste: f32,
}

impl LinkCrossing {
    pub(crate) fn new(view: &GraphView, link: LinkId, from: Vec3, to: Vec3) -> Self {
        // A ladder is climbed before the ledge is stepped onto, and a ledge left before the drop.
        let via = match to.y - from.y {
            rise if rise.abs() <= from.xz().distance(to.xz()) => to,
            rise if rise > 0.0 => from.with_y(to.y),
            _ => to.with_y(from.y),
        };
        // A link that costs less than its length is that much quicker; a free one takes no time.
        let cost = view.grid.links.get(link.0).and_then(|link| link.cost);
        let haste = cost.map_or(1.0, |cost| (from.distance(to) / cost).max(1.0));
        Self { link, from, to, handed_over: false, via, haste }
    }

    /// Where a body at `feet` is after walking `metres`.
    pub(crate) fn advance(&mut self, feet: Vec3, metres: f32) -> Vec3 {
        if metres <= 0.0 {
            return feet;
        }
        let spare = metres * self.haste - feet.distance(self.via);
        if spare < 0.0 {
            return feet.move_towards(self.via, metres * self.haste);
        }
        std::mem::replace(&mut self.via, self.to).move_towards(self.to, spare)
    }
}
