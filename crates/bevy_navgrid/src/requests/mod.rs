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

use bevy::prelude::*;

use self::{
    fields::{FieldRequest, NavField},
    queue::RequestQueue,
    spots::SpotRequest,
};
use crate::{
    build::area::claim_around_anchors, schedule::Step, space::parts::init_everywhere,
    steps::AppSteps,
};

pub(crate) fn install(app: &mut App) {
    let paths = (
        held_paths::watch_paths,
        dispatch::take_requests.run_if(any_with_component::<components::PathRequest>),
        dispatch::serve_requests,
    );
    let has_fields = any_match_filter::<Or<(With<FieldRequest>, With<NavField>)>>;
    let fields = (
        fields::watch_fields.run_if(has_fields),
        questions::serve::<FieldRequest>.run_if(any_with_component::<FieldRequest>),
    );
    let spots = questions::serve::<SpotRequest>.run_if(any_with_component::<SpotRequest>);
    questions::install::<FieldRequest>(app);
    questions::install::<SpotRequest>(app);
    init_everywhere::<RequestQueue>(app);
    init_everywhere::<held_paths::PathWatch>(app);
    app.init_resource::<homes::Homes>()
        .add_observer(homes::end_requests)
        .add_observer(dispatch::cancel_removed)
        .add_observer(dispatch::ask_when_enabled)
        .sleep_until_any::<(components::PathRequest, FieldRequest, SpotRequest)>(&[
            Step::NoticeRequests,
        ])
        .sleep_until_any::<(FieldRequest, NavField)>(&[Step::Fields])
        .sleep_until_any::<SpotRequest>(&[Step::Spots])
        .configure_step(Step::KeepFilters, Step::KeepFilters.run_if(filters::is_sweep_due))
        .add_to_step(Step::NoticeRequests, journeys::flag_new_requests)
        .add_to_step(Step::Area, journeys::claim_request_journeys.before(claim_around_anchors))
        .add_to_step(Step::KeepFilters, filters::sweep_filters)
        .add_to_step(Step::Paths, paths.chain())
        .add_to_step(Step::Fields, fields.chain())
        .add_to_step(Step::Spots, spots);
}
