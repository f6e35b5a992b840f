//! Distance fields that are made off the main thread, and watched afterwards.

use bevy::prelude::*;
use navgrid::{DistanceField, FieldSearch, GridView, NavFilter, PathError, setters};

use super::questions::{Question, Questions};
use crate::{
    clock::Clock,
    grid::nav_grid::NavGrid,
    news::Reader,
    space::{
        Space,
        membership::Spaces,
        parts::{Each, part_of},
    },
    turns::Turns,
};

/// Fields that are checked in one frame.
const CHECKS: usize = 16;

/// Asks for a [distance field](GridView::distance_field), which is made off the main thread.
///
/// It waits as a [`PathRequest`](crate::PathRequest) does, and ends in one [`FieldFound`] or one
/// [`FieldFailed`]. Changing it asks anew, and removing it cancels.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgrid::prelude::*;
/// # let (mut world, exits) = (World::new(), [Vec3::ZERO]);
/// world.spawn(FieldRequest::new(exits, 60.0).with_refresh(true));
/// fn panic_level(field: Single<&NavField>) {
///     info!("{:?} m to an exit", field.cost_at(Vec3::X * 8.0));
/// }
/// # bevy::ecs::system::assert_is_system(panic_level);
/// ```
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component)]
#[non_exhaustive]
pub struct FieldRequest {
    /// The points that it leads to, from 1 to 65,536.
    pub sources: Vec<Vec3>,
    /// How far it reaches, in metres of plain ground. It may be infinite.
    pub max_cost: f32,
    /// The name of the body that walks. `None` is the first.
    pub profile: Option<String>,
    /// Its keys and costs.
    pub filter: NavFilter,
    /// Whether it is asked again whenever its field has gone stale.
    pub refresh: bool,
}

/// Numbers are compared by their bits, so that a request with a NaN is still itself, and is refused.
impl PartialEq for FieldRequest {
    fn eq(&self, other: &Self) -> bool {
        fn bits(of: &FieldRequest) -> impl Iterator<Item = u32> {
            of.sources.iter().flat_map(Vec3::to_array).chain([of.max_cost]).map(f32::to_bits)
        }
        (self.asker(), self.refresh) == (other.asker(), other.refresh) && bits(self).eq(bits(other))
    }
}

impl FieldRequest {
    /// The cost of walking to the nearest of `sources`, as far as `max_cost`.
    pub fn new(sources: impl IntoIterator<Item = Vec3>, max_cost: f32) -> Self {
        Self {
            sources: sources.into_iter().collect(),
            max_cost,
            profile: None,
            filter: default(),
            refresh: false,
        }
    }

    setters! { with_filter(filter: NavFilter), with_refresh(refresh: bool) }

    /// Sets [`profile`](field@Self::profile).
    #[must_use]
    pub fn with_profile(self, name: impl Into<String>) -> Self {
        Self { profile: Some(name.into()), ..self }
    }
}

/// The latest answer to the entity's [`FieldRequest`]. It derefs to a [`DistanceField`]. Scenes
/// leave it out, and the request makes it again.
#[derive(Component, Reflect, Clone, Debug, Deref)]
#[reflect(opaque)]
pub struct NavField {
    #[deref]
    field: DistanceField,
    /// The revision for which `is_stale` holds.
    checked: u64,
    is_stale: bool,
    pub(crate) space: Space,
}

impl NavField {
    /// Whether the ground under it has changed since it was made. It answers as before even so.
    pub fn is_stale(&self) -> bool {
        self.is_stale
    }
}

/// The entity's request was answered, and it now has the [`NavField`].
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct FieldFound {
    /// The entity that asked.
    pub entity: Entity,
}

/// The entity's [`FieldRequest`] has no answer. An older [`NavField`] has been removed.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct FieldFailed {
    /// The entity that asked.
    pub entity: Entity,
    /// Why.
    pub error: PathError,
}

/// The ground under the entity's [`NavField`] has changed. It fires once for each field.
#[derive(EntityEvent, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct FieldStale {
    /// The entity that holds the field.
    pub entity: Entity,
}

/// On a [`FieldRequest`] that has failed: the revision at which it did, if its space had one.
#[derive(Component, Clone)]
pub struct FailedAt(Option<u64>);

impl Question for FieldRequest {
    type Answer = DistanceField;
    const READER: Reader = Reader::Fields;

    fn asker(&self) -> (Option<&str>, &NavFilter) {
        (self.profile.as_deref(), &self.filter)
    }

    fn origins(&self) -> &[Vec3] {
        &self.sources
    }

    fn begin(&self, view: &GridView) -> Result<FieldSearch, PathError> {
        view.begin_field_to(&self.sources, self.max_cost)
    }

    async fn conclude(&self, field: DistanceField) -> DistanceField {
        field
    }

    fn deliver(
        world: &mut World,
        entity: Entity,
        space: Space,
        outcome: Result<DistanceField, PathError>,
    ) {
        let revision = part_of(world, space).map(NavGrid::revision);
        let mut holder = world.entity_mut(entity);
        match outcome {
            Ok(field) => {
                holder.remove::<FailedAt>().insert(NavField {
                    checked: field.revision(),
                    field,
                    is_stale: false,
                    space,
                });
                world.trigger(FieldFound { entity });
            }
            Err(error) => {
                holder.remove::<NavField>().insert(FailedAt(revision));
                world.trigger(FieldFailed { entity, error });
            }
        }
    }
}

pub fn watch_fields(
    mut commands: Commands,
    mut questions: ResMut<Questions<FieldRequest>>,
    mut fields: Query<(Entity, &mut NavField)>,
    requests: Query<(Entity, &FieldRequest, Option<&FailedAt>)>,
    grids: Each<NavGrid>,
    spaces: Spaces,
    clock: Res<Clock>,
    turns: Turns,
) {
    let revision = |space| grids.get(space).map(NavGrid::revision);
    let mut due: Vec<_> = fields
        .iter_mut()
        .filter(|(_, field)| !field.is_stale && Some(field.checked) != revision(field.space))
        .collect();
    // Those that have waited longest go first, so that a restless level starves none.
    due.sort_by_key(|(entity, field)| (field.checked, turns.of(*entity)));
    for (entity, mut field) in due.into_iter().take(CHECKS) {
        field.bypass_change_detection().checked = revision(field.space).unwrap_or(0);
        let old = field.view();
        let new = grids
            .get(field.space)
            .and_then(|grid| grid.view(&old.profile().name).ok()?.with_filter(old.filter()).ok());
        if new.is_none_or(|new| field.field.is_stale(&new)) {
            field.is_stale = true;
            commands.trigger(FieldStale { entity });
        }
    }
    for (entity, request, failed) in
        turns.sorted(requests.iter().filter(|(_, request, _)| request.refresh), |asked| asked.0)
    {
        let space = spaces.of(entity);
        if failed.is_some_and(|failed| failed.0 != revision(space))
            || fields.get(entity).is_ok_and(|(_, field)| field.is_stale)
        {
            questions.ask(entity, space, request, &clock);
        }
    }
}
