use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{
    graph::{gate::GateId, links::LinkId},
    scan::arc::LinkKind,
};

/// Where a path uses a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::search::path")]
pub struct PathLink {
    /// The link leads from the point with this index to the next.
    pub point: usize,
    /// Which link it is.
    pub id: LinkId,
    /// How it is crossed.
    #[serde(default)]
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub kind: LinkKind,
}

/// Where a path leads through a gate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct PathGate {
    /// The body comes to the gate between the point with this index and the next.
    pub point: usize,
    /// Where its feet are then.
    pub position: Vec3,
    /// Which gate it is.
    pub id: GateId,
    /// Whether it stood open when the path was found.
    pub is_open: bool,
}

/// A way from a start to a goal, as straight lines along the ground.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "bevy_reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "bevy_reflect", type_path = "navgrid::search::path")]
pub struct Path {
    pub(crate) points: Vec<Vec3>,
    /// The indices of the points that only follow the ground's height between two corners.
    pub(crate) between: Vec<u32>,
    pub(crate) links: Vec<PathLink>,
    pub(crate) cost: f32,
    pub(crate) partial: bool,
    pub(crate) revision: u64,
    #[serde(default)]
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub(crate) gates: Vec<PathGate>,
    #[serde(default)]
    #[cfg_attr(feature = "bevy_reflect", reflect(default))]
    pub(crate) goal_index: Option<usize>,
}

impl Path {
    /// The points from the start to the end: at least one.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// The first point.
    pub fn start(&self) -> Vec3 {
        self.points.first().copied().unwrap_or_default()
    }

    /// The last point.
    pub fn end(&self) -> Vec3 {
        self.points.last().copied().unwrap_or_default()
    }

    /// The links that the path uses, in order.
    pub fn links(&self) -> &[PathLink] {
        &self.links
    }

    /// The gates that the path leads through or brushes, open or shut, in order.
    pub fn gates(&self) -> &[PathGate] {
        &self.gates
    }

    /// For a query [to any](crate::PathQuery::to_any) of several goals, the one that it makes for.
    pub fn goal_index(&self) -> Option<usize> {
        self.goal_index
    }

    /// Its length in metres, links included.
    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
    }

    /// Its horizontal length times the multipliers under it, plus the costs of its links.
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// Whether it stops short of the goal.
    pub fn is_partial(&self) -> bool {
        self.partial
    }

    /// The revision of the grid on which it was found.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The indices of the points at which the path turns, each with the link that leads to it, if one does.
    pub(crate) fn corners(&self) -> impl Iterator<Item = (usize, Option<LinkId>)> {
        let (mut between, mut links) =
            (self.between.iter().peekable(), self.links.iter().peekable());
        (0..self.points.len()).filter_map(move |index| {
            let link = links.next_if(|link| link.point + 1 == index).map(|link| link.id);
            between
                .next_if(|skipped| **skipped as usize == index)
                .is_none()
                .then_some((index, link))
        })
    }
}
