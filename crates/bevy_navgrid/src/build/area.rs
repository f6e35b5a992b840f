//! Claims the ground around anchors, and on vast ground that around agents and requests.

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};
use navgrid::{Bounds, Claim, GridSettings, InputError};

use super::markers::NavAnchor;
use crate::{
    grid::{
        access::{GridMut, GridRef, Grids, GridsMut},
        pending::Claimant,
        state::GridState,
        status::Hold,
    },
    settings::{ActiveSettings, ScanArea},
    space::{
        Space,
        membership::Spaces,
        parts::{Each, EachMut},
    },
    warning::Warnings,
};

/// What one grid has been asked to scan.
#[derive(Resource, Clone, Default)]
pub struct Claimed {
    areas: HashMap<Claimant, Bounds>,
    journeys: HashMap<Claimant, [Vec3; 2]>,
}

/// Most levels are scanned whole, and nobody claims any of them.
pub fn has_claims(grids: Grids, claimed: Each<Claimed>) -> bool {
    let may_claim = |GridRef { state, settings, .. }| {
        settings.scan.area.follows_anchors()
            || state.inbox.has_vast_ground
            || !state.growth.0.is_empty()
    };
    grids.iter().any(may_claim)
        || claimed.iter().any(|(_, own)| !own.areas.is_empty() || !own.journeys.is_empty())
}

pub fn claim_around_anchors(
    mut grids: GridsMut,
    mut warnings: ResMut<Warnings>,
    mut claimed: EachMut<Claimed>,
    anchors: Query<(Entity, &GlobalTransform), With<NavAnchor>>,
    spaces: Spaces,
) {
    for GridMut { space, state, settings, .. } in grids.iter() {
        // An anchor on a ship has the coast scanned too.
        let frames = &spaces.frames;
        let near = anchors
            .iter()
            .filter(|(entity, _)| frames.realm(spaces.of(*entity)) == frames.realm(space));
        let placed = near
            .map(|(entity, at)| (entity, frames.convert(at.translation(), Space::WORLD, space)));
        if let Some(mut claimed) = claimed.get(space) {
            claim_areas(state, &settings, placed, &mut claimed.areas, &mut warnings);
        }
    }
}

fn claim_areas(
    state: &mut GridState,
    settings: &ActiveSettings,
    anchors: impl Iterator<Item = (Entity, Vec3)>,
    claimed: &mut HashMap<Claimant, Bounds>,
    warnings: &mut Warnings,
) {
    let GridState { inbox, growth, readiness, .. } = &mut *state;
    let mut areas = HashMap::new();
    if settings.scan.area.follows_anchors() {
        let grown = growth.0.values().fold(0.0, |most, metres| metres.max(most));
        let padding = settings.scan.padding + grown.min(settings.scan.max_growth);
        for (entity, anchor) in anchors {
            match InputError::check_point("translation", anchor) {
                Ok(()) => {
                    _ = areas.insert(
                        Claimant::Anchor(entity),
                        area_around(anchor, padding, &settings.grid),
                    )
                }
                Err(error) => warnings.refuse(entity, "the anchor is ignored", &error),
            }
        }
        match areas.values().copied().reduce(Bounds::union) {
            Some(all)
                if settings.scan.area == ScanArea::Anchors && has_room_for(all, &settings.grid) =>
            {
                areas = [(Claimant::Anchors, all)].into()
            }
            Some(_) => {}
            None => {
                let advice = Some("add one, or set `scan.area` to `Auto`");
                readiness.hold.get_or_insert(Hold { what: "a `NavAnchor`", entity: None, advice });
            }
        }
    }
    let gone = claimed.keys().filter(|claimant| !areas.contains_key(*claimant));
    inbox.changes.claims.extend(gone.map(|claimant| (*claimant, None)));
    let moved = areas.iter().filter(|(claimant, area)| claimed.get(*claimant) != Some(area));
    inbox
        .changes
        .claims
        .extend(moved.map(|(claimant, area)| (*claimant, Some(Claim::Area(*area)))));
    *claimed = areas;
}

/// Rounded outwards, so that an anchor that moves does not start an update every frame.
fn area_around(anchor: Vec3, padding: f32, grid: &GridSettings) -> Bounds {
    let (around, unit) = (Bounds::around(anchor.with_y(0.0), Vec3::ZERO), 8.0 * grid.cell_size);
    let Bounds { min, max } = around.grown(padding);
    let rounded =
        Bounds::new((min / unit).floor() * unit, (max / unit).ceil() * unit - unit / 16.0);
    if rounded.contains(around.min) { rounded } else { rounded.union(around.grown(unit / 16.0)) }
}

/// Whole tiles are scanned, so up to one more each way.
fn has_room_for(area: Bounds, grid: &GridSettings) -> bool {
    const TILE_SIDE: f64 = 32.0;
    (area.size().xz().as_dvec2() / f64::from(grid.cell_size) + 2.0 * TILE_SIDE).element_product()
        <= grid.max_columns as f64
}

/// Keeps vast ground scanned between the ends of requests, or of agents' walks.
#[derive(SystemParam)]
pub struct Journeys<'w, 's> {
    grids: GridsMut<'w, 's>,
    claimed: EachMut<'w, 's, Claimed>,
}

impl Journeys<'_, '_> {
    /// Withdraws the claims of those who are gone from a space, and follows the `journeys` of the rest.
    pub fn claim<J: Iterator<Item = (Claimant, [Vec3; 2])>>(
        &mut self,
        is_gone: impl Fn(Claimant, Space) -> bool,
        journeys: impl Fn(Space) -> J,
    ) {
        for GridMut { space, state, settings, .. } in self.grids.iter() {
            let Some(mut claimed) = self.claimed.get(space) else { continue };
            let (scan, inbox, claimed) = (&settings.scan, &mut state.inbox, &mut claimed.journeys);
            let is_needed = inbox.has_vast_ground && scan.area == ScanArea::Auto;
            let claims = &mut inbox.changes.claims;
            let ended = claimed.extract_if(|claimant, _| !is_needed || is_gone(*claimant, space));
            claims.extend(ended.map(|(claimant, _)| (claimant, None)));
            if !is_needed {
                continue;
            }
            let slack = scan.padding / 4.0;
            for (claimant, [from, to]) in
                journeys(space).filter(|(_, [from, to])| (*from + *to).is_finite())
            {
                let has_moved =
                    |old: &[Vec3; 2]| old[0].distance(from).max(old[1].distance(to)) > slack;
                if claimed.get(&claimant).is_none_or(has_moved) {
                    claimed.insert(claimant, [from, to]);
                    claims.insert(claimant, Some(Claim::Journey(from, to)));
                }
            }
        }
    }

    /// Gives up the growth of those who seek no route any more.
    pub fn shrink(&mut self, is_done: impl Fn(Claimant) -> bool) {
        self.grids.iter().for_each(|of| of.state.growth.0.retain(|seeker, _| !is_done(*seeker)));
    }
}
