//! Claims the ground around anchors, and on vast ground that around agents and requests.

use bevy::{ecs::entity::EntityHashMap, platform::collections::HashMap, prelude::*};
use navgrid::{Bounds, Claim, InputError};

use super::{Inbox, inbox::Claimant};
use crate::{
    NavAnchor, NavMotion, NavTarget, PathRequest, ScanArea, ScanSettings,
    settings::InForce,
    status::{Hold, Readiness},
    warning::Warnings,
};

/// The metres by which each entity has widened the anchors' area to find its route.
#[derive(Resource, Default)]
pub struct Growth(EntityHashMap<f32>);

impl Growth {
    /// Widens the area for an entity that found no route. False if it may grow no more.
    pub fn widen(&mut self, entity: Entity, scan: &ScanSettings) -> bool {
        let now = self.0.get(&entity).copied().unwrap_or(0.0);
        let can_grow = scan.area == ScanArea::Anchors && now < scan.max_growth;
        if can_grow {
            self.0.insert(entity, (2.0 * now).max(scan.padding).max(8.0).min(scan.max_growth));
        }
        can_grow
    }
}

pub fn claim_around_anchors(
    mut inbox: ResMut<Inbox>,
    mut growth: ResMut<Growth>,
    mut readiness: ResMut<Readiness>,
    mut warnings: ResMut<Warnings>,
    mut claimed: Local<Option<Bounds>>,
    settings: Res<InForce>,
    anchors: Query<(Entity, &GlobalTransform), With<NavAnchor>>,
    seekers: Query<(), Or<(With<PathRequest>, With<NavTarget>)>>,
) {
    growth.0.retain(|entity, _| seekers.contains(*entity));
    let mut area = None;
    if settings.scan.area == ScanArea::Anchors {
        let positions = anchors.iter().filter_map(|(entity, transform)| {
            let checked = InputError::check_point("translation", transform.translation());
            checked
                .map_err(|error| warnings.refuse(entity, "the anchor is ignored", &error))
                .ok()?;
            Some(transform.translation().with_y(0.0))
        });
        let grown = growth.0.values().fold(0.0, |most, metres| metres.max(most));
        let padding = settings.scan.padding + grown.min(settings.scan.max_growth);
        // Rounded outwards, so that an anchor that moves does not start an update every frame.
        let unit = 8.0 * settings.grid.cell_size;
        area = Bounds::of_points(positions).map(|around| {
            let Bounds { min, max } = around.grown(padding);
            Bounds::new((min / unit).floor() * unit, (max / unit).ceil() * unit - unit / 16.0)
                .union(around)
        });
        if area.is_none() {
            let advice = Some("add one, or set `scan.area` to `Auto`");
            readiness.hold.get_or_insert(Hold { what: "a `NavAnchor`", entity: None, advice });
        }
    }
    if std::mem::replace(&mut *claimed, area) != area {
        inbox.changes.claims.insert(Claimant::Anchors, area.map(Claim::Area));
    }
}

pub fn claim_journeys(
    mut inbox: ResMut<Inbox>,
    mut claimed: Local<HashMap<Claimant, [Vec3; 2]>>,
    settings: Res<InForce>,
    requests: Query<(Entity, &PathRequest)>,
    agents: Query<(Entity, &NavMotion)>,
) {
    let is_needed = inbox.has_vast_ground && settings.scan.area == ScanArea::Auto;
    let claims = &mut inbox.changes.claims;
    claimed.retain(|claimant, _| {
        let lives = match *claimant {
            Claimant::Request(entity) => requests.contains(entity),
            other => other.entity().is_some_and(|entity| agents.contains(entity)),
        };
        claims.extend((!lives || !is_needed).then_some((*claimant, None)));
        lives && is_needed
    });
    if !is_needed {
        return;
    }
    let asked = requests.iter().map(|(entity, request)| {
        (Claimant::Request(entity), [request.query.start, request.query.goal])
    });
    let walked = agents
        .iter()
        .filter_map(|(entity, motion)| Some((Claimant::Agent(entity), motion.journey?)));
    let slack = settings.scan.padding / 4.0;
    for (claimant, [from, to]) in
        asked.chain(walked).filter(|(_, [from, to])| (*from + *to).is_finite())
    {
        if claimed
            .get(&claimant)
            .is_none_or(|old| old[0].distance(from).max(old[1].distance(to)) > slack)
        {
            claimed.insert(claimant, [from, to]);
            claims.insert(claimant, Some(Claim::Journey(from, to)));
        }
    }
}
