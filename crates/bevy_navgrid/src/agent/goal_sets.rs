//! Sets of entities, of which an agent goes to the nearest.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use navgrid::{GoalVolume, PathQuery};

use super::target::TargetBodies;
use crate::{backend::contract::TargetShapes, space::Space};

/// Makes this entity one of the goals in a set, for [`NavTarget::nearest_of`](crate::NavTarget::nearest_of).
/// The set is any entity. Despawning that leaves its members alone.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component)]
#[relationship(relationship_target = NavGoals)]
#[require(Transform)]
pub struct NavGoalOf(#[entities] pub Entity);

/// The members of a set of goals. Bevy keeps it in step with their [`NavGoalOf`].
#[derive(Component, Reflect, Debug, Default)]
#[reflect(Component)]
#[relationship_target(relationship = NavGoalOf)]
pub struct NavGoals(Vec<Entity>);

/// A set as a query has it.
#[derive(Clone)]
pub struct Listing {
    pub members: Arc<[Entity]>,
    pub query: PathQuery,
    goals: Arc<[(Vec3, Option<Arc<dyn GoalVolume>>)]>,
}

impl Listing {
    fn new(entries: impl Iterator<Item = (Entity, (Vec3, Option<Arc<dyn GoalVolume>>))>) -> Self {
        let (members, goals): (Vec<_>, Vec<_>) = entries.unzip();
        let query = PathQuery::to_any_sized(Vec3::ZERO, goals.iter().cloned());
        Self { members: members.into(), query, goals: goals.into() }
    }

    /// For an agent that is in the set itself, and looks for the nearest of the others.
    pub fn without(&self, agent: Entity) -> Self {
        let entries = self.members.iter().copied().zip(self.goals.iter().cloned());
        Self::new(entries.filter(|(member, _)| *member != agent))
    }
}

#[derive(Clone, Default)]
pub struct GoalSet {
    /// Changes when a member comes, goes or moves.
    pub version: u64,
    /// A hash of the members and their places, by which that is noticed.
    fingerprint: u64,
    /// `None` once it is out of date. Members' shapes change with the grid, so it has a revision.
    listing: Option<(u64, Listing)>,
    /// The members whose shapes are looked up in this frame, for a new listing.
    to_list: Option<Vec<Entity>>,
    is_in_use: bool,
}

/// The sets that agents choose from. All who use one share its list.
#[derive(Resource, Clone, Default)]
pub struct GoalSets {
    /// A set is listed apart for each space, with the members that are in that.
    sets: HashMap<(Entity, Space), GoalSet>,
    versions: u64,
}

impl GoalSets {
    /// Forgets the sets that were not used in the last frame.
    pub fn begin_frame(&mut self) {
        self.sets.retain(|_, set| std::mem::take(&mut set.is_in_use));
    }

    /// `fingerprint` is asked once a frame for each set.
    pub fn look_at(
        &mut self,
        key: (Entity, Space),
        fingerprint: impl FnOnce() -> u64,
    ) -> &mut GoalSet {
        let set = self.sets.entry(key).or_default();
        let now = if std::mem::replace(&mut set.is_in_use, true) {
            set.fingerprint
        } else {
            fingerprint()
        };
        if std::mem::replace(&mut set.fingerprint, now) != now || set.version == 0 {
            self.versions += 1;
            (set.version, set.listing) = (self.versions, None);
        }
        set
    }

    pub fn members_to_list(&self) -> impl Iterator<Item = Entity> {
        self.sets.values().flat_map(|set| set.to_list.iter().flatten().copied())
    }

    pub fn listing(
        &mut self,
        (entity, space): (Entity, Space),
        revision: u64,
        bodies: &TargetBodies,
        shapes: &TargetShapes,
    ) -> Option<&Listing> {
        let set = self.sets.get_mut(&(entity, space))?;
        if let Some(members) = set.to_list.take() {
            let entries = members.into_iter().filter_map(|member| {
                let feet = bodies
                    .place_of(member)
                    .filter(|place| place.space == space && place.point.is_finite())?
                    .point;
                Some((member, (feet, shapes.get(&member).cloned().flatten())))
            });
            set.listing = Some((revision, Listing::new(entries)));
        }
        set.listing.as_ref().map(|(_, listing)| listing)
    }
}

impl GoalSet {
    /// Has a listing made in this frame, unless there is a current one.
    pub fn want_listing(&mut self, revision: u64, members: impl FnOnce() -> Vec<Entity>) {
        if self.to_list.is_none()
            && self.listing.as_ref().is_none_or(|(known, _)| *known != revision)
        {
            self.to_list = Some(members());
        }
    }
}
