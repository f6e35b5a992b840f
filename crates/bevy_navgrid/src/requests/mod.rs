//! Answers requests off the main thread, and watches the paths that entities hold.

pub mod cache;
pub mod components;
pub mod dispatch;
pub mod fields;
pub mod filters;
pub mod held_paths;
pub mod homes;
pub mod intake;
pub mod journeys;
pub mod questions;
pub mod queue;
pub mod spots;
pub mod workers;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

use self::{
    fields::{FieldRequest, NavField},
    queue::RequestQueue,
    spots::SpotRequest,
};
use crate::{
    build::area::claim_around_anchors,
    grid::adopt::adopt_settings,
    schedule::{NavGridSystems, SyncStep},
    space::parts::init_everywhere,
};

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    let has_fields = any_match_filter::<Or<(With<FieldRequest>, With<NavField>)>>;
    let search = (
        held_paths::watch_paths,
        dispatch::take_requests.run_if(any_with_component::<components::PathRequest>),
        dispatch::serve_requests,
        fields::watch_fields.run_if(has_fields),
        questions::serve::<FieldRequest>.run_if(any_with_component::<FieldRequest>),
        questions::serve::<SpotRequest>.run_if(any_with_component::<SpotRequest>),
    );
    let claim =
        journeys::claim_request_journeys.in_set(SyncStep::Area).before(claim_around_anchors);
    questions::install::<FieldRequest>(app);
    questions::install::<SpotRequest>(app);
    init_everywhere::<RequestQueue>(app);
    init_everywhere::<held_paths::PathWatch>(app);
    app.init_resource::<homes::Homes>()
        .add_observer(homes::end_requests)
        .add_observer(dispatch::cancel_removed)
        .add_observer(dispatch::ask_when_enabled)
        .configure_sets(schedule, SyncStep::KeepFilters.run_if(filters::is_sweep_due))
        .add_systems(
            schedule,
            journeys::flag_new_requests.in_set(SyncStep::Begin).after(adopt_settings),
        )
        .add_systems(schedule, filters::sweep_filters.in_set(SyncStep::KeepFilters))
        .add_systems(schedule, (claim, search.chain().in_set(NavGridSystems::Search)));
}
