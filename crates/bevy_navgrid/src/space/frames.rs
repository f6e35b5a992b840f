//! Where each space is.

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityIndexMap},
        entity_disabling::Disabled,
    },
    prelude::*,
};
use navgrid::Projection;

use super::{Space, components::NavSpace, membership::Lineage};
use crate::{placement::Placements, turns::Turns, warning::Warnings};

/// The most spaces that one may lie within.
const MOST_HOSTS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub pose: Isometry3d,
    /// The pose that was last drawn, which is the one that the game goes by.
    pub shown: Isometry3d,
    pub scale: Vec3,
    /// The space that it is itself in.
    pub host: Space,
    /// The world, or the space with a physics context that it is or lies in. Realms never meet.
    pub realm: Space,
}

#[derive(Clone, Default, PartialEq)]
pub struct Contexts {
    /// The space that has each physics context.
    owners: EntityHashMap<Entity>,
    /// From the backend: the context of whatever names none.
    pub default: Option<Entity>,
}

impl Contexts {
    #[allow(dead_code, reason = "only a physics backend calls it, and there may be none")]
    pub fn has_owner(&self, space: Entity) -> bool {
        self.owners.values().any(|owner| *owner == space)
    }

    pub fn space_of(&self, context: Option<Entity>) -> Space {
        Space(context.or(self.default).and_then(|context| self.owners.get(&context)).copied())
    }
}

#[derive(Resource, Clone, Default)]
pub struct Frames {
    frames: EntityIndexMap<Frame>,
    pub contexts: Contexts,
    /// Between the game's coordinates and the world's grid. A plane has no spaces.
    pub projection: Projection,
    is_in_use: bool,
}

impl Frames {
    pub(super) fn new(projection: Projection) -> Self {
        Self { projection, ..default() }
    }

    pub fn is_in_use(&self) -> bool {
        self.is_in_use
    }

    pub fn begin_use(&mut self) {
        self.is_in_use = true;
    }

    pub fn forget(&mut self, space: Entity) {
        self.frames.shift_remove(&space);
        self.contexts.owners.retain(|_, owner| *owner != space);
    }

    pub fn get(&self, space: Space) -> Option<&Frame> {
        self.frames.get(&space.0?)
    }

    /// A space, the one that it lies in, and so on outwards.
    pub fn hosts(&self, space: Space) -> impl Iterator<Item = Space> {
        std::iter::successors(Some(space), |at| Some(self.get(*at)?.host)).take(MOST_HOSTS)
    }

    fn find_realms(&mut self) {
        for index in 0..self.frames.len() {
            self.frames[index].realm =
                self.hosts(self.frames[index].host).last().unwrap_or_default();
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Space, &Frame)> {
        self.frames.iter().map(|(entity, frame)| (Space::of(*entity), frame))
    }

    pub fn pose(&self, space: Space) -> Isometry3d {
        self.get(space).map_or(Isometry3d::IDENTITY, |frame| frame.pose)
    }

    pub fn shown(&self, space: Space) -> Isometry3d {
        self.get(space).map_or(Isometry3d::IDENTITY, |frame| frame.shown)
    }

    /// One that is gone is a realm of its own.
    pub fn realm(&self, space: Space) -> Space {
        self.get(space).map_or(space, |frame| frame.realm)
    }

    /// What takes a point of one space into another.
    pub fn between(&self, from: Space, to: Space) -> Isometry3d {
        if from == to { Isometry3d::IDENTITY } else { self.pose(to).inverse_mul(self.pose(from)) }
    }

    pub fn convert(&self, point: Vec3, from: Space, to: Space) -> Vec3 {
        if from == to { point } else { self.between(from, to) * point }
    }

    /// Where something is in a space, given its own `Transform` and those of its ancestors.
    ///
    /// For what is under the space, the space's own place does not enter. So the result stays the
    /// same to the bit while that moves.
    pub fn place(
        &self,
        space: Space,
        line: impl Iterator<Item = (Entity, Transform)>,
    ) -> GlobalTransform {
        let mut placed = GlobalTransform::IDENTITY;
        for (entity, transform) in line {
            if Space::of(entity) == space {
                return Transform::from_scale(
                    self.get(space).map_or(Vec3::ONE, |frame| frame.scale),
                ) * placed;
            }
            placed = transform * placed;
        }
        if space == Space::WORLD {
            placed
        } else {
            Transform::from_isometry(self.pose(space).inverse()) * placed
        }
    }
}

/// `IS_SHOWN` says that nothing moves the spaces again before they are drawn.
pub fn place_spaces<const IS_SHOWN: bool>(
    mut all: ResMut<Frames>,
    mut warnings: ResMut<Warnings>,
    spaces: Query<(Entity, &NavSpace), Allow<Disabled>>,
    placements: Placements,
    lineage: Lineage,
    turns: Turns,
) {
    let Frames { frames, contexts, .. } = &mut *all;
    contexts.owners.retain(|context, owner| {
        spaces.get(*owner).is_ok_and(|(_, space)| space.context == Some(*context))
    });
    for (entity, context) in turns
        .sorted(&spaces, |space| space.0)
        .filter_map(|(entity, space)| Some((entity, space.context?)))
    {
        if *contexts.owners.entry(context).or_insert(entity) != entity {
            warnings.once(Some(entity), "context", || {
                "another `NavSpace` has its physics context already, so it has only the colliders \
                 under it; remove its `context`"
                    .into()
            });
        }
    }
    for (entity, space) in &spaces {
        // Composed as `Transform`s, since taking a matrix apart would make the scale tremble.
        let placed =
            placements.line(entity).fold(Transform::IDENTITY, |inner, (_, outer)| outer * inner);
        let pose = Isometry3d::new(placed.translation, placed.rotation.normalize());
        let named = space.context.and_then(|context| contexts.owners.get(&context)).copied();
        let host = named
            .filter(|owner| *owner != entity)
            .map_or_else(|| lineage.space_around(entity, contexts), Space::of);
        let frame = frames.entry(entity).or_insert_with(|| {
            let pose = Some(pose).filter(is_finite).unwrap_or_default();
            Frame { pose, shown: pose, scale: Vec3::ONE, host, realm: Space::WORLD }
        });
        if is_finite(&pose) && placed.scale.is_finite() {
            (frame.pose, frame.scale) = (pose, placed.scale);
        } else {
            warnings.once(Some(entity), "Transform", || {
                format!(
                    "the `NavSpace` stays where it was: its `Transform` is {placed:?}, but must \
                     be finite"
                )
            });
        }
        frame.host = if named == Some(entity) { Space::of(entity) } else { host };
        if IS_SHOWN {
            frame.shown = frame.pose;
        }
    }
    if turns.is_lockstep() {
        frames.sort_by_cached_key(|entity, _| turns.of(*entity));
    }
    all.find_realms();
}

fn is_finite(pose: &Isometry3d) -> bool {
    pose.translation.is_finite() && pose.rotation.is_finite()
}
