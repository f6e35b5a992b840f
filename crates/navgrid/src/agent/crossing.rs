use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::{
    graph::{found_links::FoundLink, links::LinkId, view::GraphView},
    plane::mapping::{Mapping, Planar},
    scan::arc::{LinkArc, LinkKind},
};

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
    /// How it is crossed.
    #[serde(default)]
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub kind: LinkKind,
    /// The way through the air, for a link that was found.
    #[serde(default)]
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub arc: Option<LinkArc>,
    /// The seconds since it left the ground on that.
    #[serde(default)]
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub seconds_in_air: f32,
    /// The point to make for next.
    pub(crate) via: Vec3,
    /// How many times its walking speed the walker moves at.
    haste: f32,
}

impl Planar for LinkCrossing {
    fn mapped(self, by: Mapping) -> Self {
        Self { from: by.map(self.from), to: by.map(self.to), ..self }
    }
}

impl LinkCrossing {
    pub(crate) fn new(view: &GraphView, link: LinkId, from: Vec3, to: Vec3) -> Self {
        let miss = |(arc, _): &(LinkArc, _)| arc.from.distance(from) + arc.to.distance(to);
        let ways = view.grid.found_link(link).into_iter().flat_map(FoundLink::ways);
        let found = ways.min_by(|a, b| miss(a).total_cmp(&miss(b)));
        let (from, to) = found.map_or((from, to), |(arc, _)| (arc.from, arc.to));
        // A ladder is climbed before the ledge is stepped onto, and a ledge left before the drop.
        let via = match to.y - from.y {
            _ if found.is_some() => from,
            rise if rise.abs() <= from.xz().distance(to.xz()) => to,
            rise if rise > 0.0 => from.with_y(to.y),
            _ => to.with_y(from.y),
        };
        // A link that costs less than its length is that much quicker; a free one takes no time.
        let cost = view.grid.links.get(link.0).and_then(|link| link.cost);
        let haste = cost.map_or(1.0, |cost| (from.distance(to) / cost).max(1.0));
        let (arc, kind) = found.map_or((None, LinkKind::Placed), |(arc, kind)| (Some(arc), kind));
        Self { link, from, to, handed_over: false, kind, arc, seconds_in_air: 0.0, via, haste }
    }

    /// Where a body at `feet` is after walking `metres`, which take `seconds`.
    pub(crate) fn advance(&mut self, feet: Vec3, metres: f32, seconds: f32) -> Vec3 {
        if let Some(arc) = self.arc {
            // It walks to the very point from which its arc was tested, and then nothing stops it.
            let walked = feet.xz().distance(arc.from.xz()) / metres;
            if self.seconds_in_air == 0.0 && walked >= 1.0 {
                return feet.lerp(arc.from, walked.recip());
            }
            self.seconds_in_air += if self.seconds_in_air == 0.0 {
                (1.0 - walked.min(1.0)) * seconds
            } else {
                seconds
            };
            return arc.point_at(self.seconds_in_air);
        }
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
