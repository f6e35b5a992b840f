//! Grids that lie in an entity's own frame: where each is, and what belongs to it.

pub mod components;
pub mod frames;
pub mod membership;
pub mod parts;

use bevy::prelude::*;
use navgrid::Projection;

use self::{components::NavSpace, frames::Frames};
use crate::{
    placement::propagate_transforms,
    schedule::{NavSchedules, Step},
    steps::AppSteps,
    warning::Warnings,
};

/// Names one grid: that of a [`NavSpace`], or the world's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Space(pub Option<Entity>);

impl Space {
    pub const WORLD: Self = Self(None);

    pub fn of(entity: Entity) -> Self {
        Self(Some(entity))
    }
}

/// It stays true, since what was in the last space must still be told that it is gone.
pub fn has_spaces(frames: Res<Frames>) -> bool {
    frames.is_in_use()
}

fn refuse_in_plane(
    added: On<Add, (NavSpace, components::InSpace)>,
    mut warnings: ResMut<Warnings>,
) {
    warnings.once_on(added.entity, "spaces in a plane", || {
        "a `NavPlane` has one grid, so `NavSpace`, `InSpace` and `NavPlatform` do nothing; remove \
         them"
            .into()
    });
}

pub(crate) fn install(app: &mut App, schedules: NavSchedules, projection: Projection) {
    if projection.plane().is_some() {
        app.add_observer(refuse_in_plane);
    } else {
        app.add_observer(parts::open)
            .add_observer(parts::close)
            .add_observer(
                |_: On<Add, (NavSpace, components::InSpace)>, mut frames: ResMut<Frames>| {
                    frames.begin_use()
                },
            )
            .add_observer(|gone: On<Remove, NavSpace>, mut frames: ResMut<Frames>| {
                frames.forget(gone.entity)
            });
    }
    app.insert_resource(Frames::new(projection))
        .init_resource::<parts::Parts>()
        .add_to_step(Step::PlaceSpaces, frames::place_spaces::<false>)
        .add_to_step(Step::PlaceSpacesAfterPhysics, frames::place_spaces::<true>);
    let steps = [
        Step::PlaceSpaces,
        Step::Locate,
        Step::Route,
        Step::Carry,
        Step::PlaceSpacesAfterPhysics,
        Step::CarryAfterPhysics,
        Step::MovedSpaces,
        Step::Platforms,
    ];
    app.sleep_until_any::<(NavSpace, components::InSpace)>(&steps);
    for step in steps {
        app.configure_step(step, step.run_if(has_spaces));
    }
    if schedules.sync != schedules.carry {
        let place = frames::place_spaces::<false>.run_if(has_spaces).after(propagate_transforms);
        app.add_to_step(Step::Transforms, place);
    }
}
