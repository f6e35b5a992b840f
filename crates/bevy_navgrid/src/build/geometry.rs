//! A game's own geometry, in place of Rapier's.

use std::sync::Arc;

use bevy::prelude::*;
use navgrid::{Bounds, Claim, Geometry};

use crate::{
    grid::{pending::Claimant, state::GridState},
    settings::{ActiveSettings, ScanArea},
    warning::Warnings,
};

/// The geometry that was given to [`NavGridPlugin::with_geometry`](crate::NavGridPlugin::with_geometry).
#[derive(Resource, Reflect, Clone)]
#[reflect(opaque, Resource)]
#[type_path = "bevy_navgrid::scan::geometry"]
pub struct NavGeometry {
    geometry: Arc<dyn Geometry>,
    changed: Vec<Bounds>,
}

impl NavGeometry {
    pub(crate) fn new(geometry: Arc<dyn Geometry>) -> Self {
        Self { geometry, changed: Vec::new() }
    }

    /// Puts a new state of the world in place. Only the `changed` boxes are scanned again.
    pub fn replace(
        &mut self,
        geometry: Arc<dyn Geometry>,
        changed: impl IntoIterator<Item = Bounds>,
    ) {
        self.geometry = geometry;
        self.changed.extend(changed);
    }
}

/// What the grid has been told of it.
#[derive(Resource, Clone, Default)]
pub struct SentGeometry {
    geometry: Option<Arc<dyn Geometry>>,
    extents: Vec<Bounds>,
}

pub fn sync_geometry(
    mut source: ResMut<NavGeometry>,
    mut state: ResMut<GridState>,
    mut sent: ResMut<SentGeometry>,
    mut warnings: ResMut<Warnings>,
    settings: Res<ActiveSettings>,
) {
    if !source.is_changed() && !settings.is_changed() {
        return;
    }
    let (extents, claimed) = (source.geometry.extents(), &sent.extents);
    if extents.is_empty() && settings.scan.area == ScanArea::Auto {
        warnings.once(None, "extents", || {
            "the `Geometry` has no `extents`, so nothing is scanned; give it some, or set \
             `scan.area`"
                .into()
        });
    }
    for index in (0..extents.len().max(claimed.len()))
        .filter(|index| extents.get(*index) != claimed.get(*index))
    {
        state
            .inbox
            .changes
            .claims
            .insert(Claimant::Extent(index), extents.get(index).copied().map(Claim::Ground));
    }
    state.inbox.has_vast_ground =
        extents.iter().any(|bounds| bounds.size().xz().max_element() > settings.scan.vast_size);
    let old = sent.geometry.replace(source.geometry.clone());
    if old.is_none_or(|old| !Arc::ptr_eq(&old, &source.geometry)) {
        state.inbox.changes.geometry = Some(source.geometry.clone());
    }
    state.inbox.changes.touched.append(&mut source.bypass_change_detection().changed);
    sent.extents = extents;
}
