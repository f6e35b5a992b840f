//! One update of the grid, as a future that yields after each tile.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
    tasks::futures_lite::future::yield_now,
};
use navgrid::{
    Bounds, Claim, ClaimId, ColliderId, GateId, Geometry, Grid, GridEdit, GridSettings, GridWork,
    InputError, LinkId, SavedGrid, Stage, Survey, Update, ZoneId,
};

use crate::{
    backend::contract::ColliderSet,
    grid::pending::{Changes, Claimant},
    job::pool,
    settings::{NavGridSettings, ScanArea, ScanSettings},
};

/// Colliders or claims taken in between two yields: about the work of one tile.
const BATCH: usize = 512;

/// Something that an update had to leave out.
#[derive(Clone)]
pub struct Problem {
    pub entity: Option<Entity>,
    pub outcome: &'static str,
    pub error: InputError,
}

/// The settings that shape a grid.
#[derive(Clone, PartialEq)]
pub struct BuildSettings {
    pub grid: GridSettings,
    scan: ScanSettings,
}

impl BuildSettings {
    pub fn of(settings: &NavGridSettings) -> Self {
        // The groups and the growth act before an update, not in it.
        let scan = settings.scan.clone().with_groups(0).with_max_growth(0.0);
        Self { grid: settings.grid.clone(), scan }
    }

    fn survey(&self, grid: &Grid) -> Survey {
        let survey =
            Survey::new(grid).with_padding(self.scan.padding).with_vast_size(self.scan.vast_size);
        match self.scan.area {
            ScanArea::Fixed(bounds) => survey.with_clip(bounds),
            _ => survey,
        }
    }
}

/// The share of an update that is done, readable from the main thread.
#[derive(Clone, Default)]
pub struct Progress(Arc<AtomicU32>);

impl Progress {
    pub fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Ordering::Relaxed))
    }
}

/// How much one update takes on.
#[derive(Clone, Copy)]
pub struct Pace {
    /// Tasks that share its work.
    pub helpers: usize,
    /// Tiles along long journeys.
    pub journey_tiles: usize,
}

/// A grid with everything that it was made from. Each update takes it and gives it back.
#[derive(Clone)]
pub struct GridBuilder {
    grid: Grid,
    settings_used: BuildSettings,
    is_tile_map: bool,
    /// `None` until the first update, and when the area has to be worked out anew.
    survey: Option<Survey>,
    claims: BTreeMap<Claimant, (ClaimId, Claim)>,
    claims_made: u64,
    /// Who made each journey's claim.
    travellers: BTreeMap<ClaimId, Claimant>,
    /// Whether the last update left the long journeys out.
    has_put_off_journeys: bool,
    /// Claims to offer again when another makes room.
    refused: BTreeSet<Claimant>,
    geometry: Option<Arc<dyn Geometry>>,
    colliders: Option<Box<dyn ColliderSet>>,
    saved: Option<SavedGrid>,
}

#[derive(Clone)]
pub struct Outcome {
    pub builder: Arc<GridBuilder>,
    pub update: Update,
    /// Whether the update differs from the grid that it started from.
    pub is_new: bool,
    pub problems: Vec<Problem>,
}

/// Removals come first, to make room. The rest is in an order that is the same on every run.
fn in_order<K: Ord + Copy, V>(changes: HashMap<K, Option<V>>) -> Vec<(K, Option<V>)> {
    let mut changes: Vec<_> = changes.into_iter().collect();
    changes.sort_unstable_by_key(|(key, value)| (value.is_some(), *key));
    changes
}

/// Peers have other ids, so in lockstep things are sorted by what they are.
fn bits_of(claim: Claim) -> (u8, [[u32; 3]; 2]) {
    match claim {
        Claim::Area(bounds) => (0, bounds.to_bits()),
        Claim::Ground(bounds) => (1, bounds.to_bits()),
        Claim::Presence(bounds) => (2, bounds.to_bits()),
        Claim::Journey(from, to) => (3, Bounds::new(from, to).to_bits()),
        _ => (4, default()),
    }
}

impl GridBuilder {
    pub fn new(
        grid: Grid,
        settings_used: BuildSettings,
        is_tile_map: bool,
        colliders: Option<Box<dyn ColliderSet>>,
    ) -> Self {
        Self {
            grid,
            settings_used,
            is_tile_map,
            survey: None,
            claims: BTreeMap::new(),
            claims_made: 0,
            travellers: BTreeMap::new(),
            has_put_off_journeys: false,
            refused: BTreeSet::new(),
            geometry: None,
            colliders,
            saved: None,
        }
    }

    /// Goes on from this tile map, if one is given.
    pub fn with_tile_map(self, grid: Option<Grid>) -> Self {
        Self { grid: grid.unwrap_or(self.grid), ..self }
    }

    /// Those whose journeys are too long to have been scanned yet.
    pub fn unscanned(&self) -> HashSet<Claimant> {
        self.survey
            .iter()
            .flat_map(Survey::unfinished)
            .filter_map(|id| self.travellers.get(&id).copied())
            .collect()
    }

    pub async fn update(
        mut self,
        settings_used: BuildSettings,
        mut changes: Changes,
        pace: Pace,
        progress: Progress,
    ) -> Outcome {
        let (mut problems, before) = (Vec::new(), self.grid.revision());
        let is_rebuilt = settings_used != self.settings_used;
        let mut edit = self.begin(settings_used, &mut changes, &mut problems);
        if let Some(saved) = changes.saved.take_if(|_| self.is_tile_map) {
            edit.restore(&saved);
        }
        if !self.is_tile_map {
            self.geometry = changes.geometry.take().or(self.geometry.take());
            self.update_colliders(&mut changes, &mut problems).await;
            self.plan_scan(&mut edit, &mut changes, pace.journey_tiles, &mut problems).await;
        }
        apply_overlay(&mut edit, changes, &mut problems);
        let mut update = carry_out(edit.into_work(), pace.helpers, &progress).await;
        let outcome = "some floors are left out";
        problems.extend(update.warnings.drain(..).map(|error| Problem {
            entity: None,
            outcome,
            error,
        }));
        self.grid = update.grid.clone();
        Outcome {
            is_new: is_rebuilt || self.grid.revision() != before,
            builder: Arc::new(self),
            update,
            problems,
        }
    }

    /// Starts an edit of the present grid, or of an empty one if the new settings need a new scan.
    fn begin(
        &mut self,
        settings_used: BuildSettings,
        changes: &mut Changes,
        problems: &mut Vec<Problem>,
    ) -> GridEdit {
        let old = std::mem::replace(&mut self.settings_used, settings_used);
        let new = &self.settings_used;
        if self.is_tile_map || old.scan == new.scan && !old.grid.needs_rescan_for(&new.grid) {
            let mut edit = self.grid.edit();
            let refused =
                (old.grid != new.grid).then(|| edit.set_settings(new.grid.clone()).err()).flatten();
            problems.extend(refused.map(|error| Problem {
                entity: None,
                outcome: "the settings were not applied",
                error,
            }));
            return edit;
        }
        self.survey = None;
        for (id, zone) in self.grid.zones() {
            changes.zones.entry(Entity::from_bits(id.0)).or_insert(Some(*zone));
        }
        for (id, link) in self.grid.links() {
            changes.links.entry(Entity::from_bits(id.0)).or_insert_with(|| Some(link.clone()));
        }
        for (id, gate) in self.grid.gates() {
            changes.gates.entry(Entity::from_bits(id.0)).or_insert_with(|| Some(gate.clone()));
        }
        let fresh = Grid::new(new.grid.clone()).unwrap_or_default();
        let fresh = if self.grid.is_repeatable() { fresh.repeatable() } else { fresh };
        for (profile, filter) in self.grid.live_filters() {
            // One that the new settings cannot serve is refused to whoever uses it next.
            _ = fresh.keep_filter(Some(profile), &filter);
        }
        self.grid = fresh;
        self.grid.edit()
    }

    async fn update_colliders(&mut self, changes: &mut Changes, problems: &mut Vec<Problem>) {
        let mut solids = in_order(std::mem::take(&mut changes.solids));
        let Some(colliders) = self.colliders.as_mut().filter(|_| !solids.is_empty()) else {
            return;
        };
        if self.grid.is_repeatable() {
            solids.sort_by_cached_key(|(entity, shape)| {
                let old = colliders.bounds(ColliderId(entity.to_bits()));
                [shape.as_ref().map(|shape| colliders.measure(shape)), old]
                    .map(|bounds| bounds.map(Bounds::to_bits))
            });
        }
        for (count, (entity, shape)) in (1..).zip(solids) {
            let (id, outcome) = (ColliderId(entity.to_bits()), "the collider is not scanned");
            changes.touched.extend(colliders.bounds(id));
            let claim = shape.and_then(|shape| {
                let refuse =
                    |error| problems.push(Problem { entity: Some(entity), outcome, error });
                colliders.insert(id, &shape).map_err(refuse).ok()
            });
            match claim {
                Some(_) => changes.touched.extend(colliders.bounds(id)),
                None => colliders.remove(id),
            }
            changes.claims.insert(Claimant::Collider(entity), claim);
            if count % BATCH == 0 {
                yield_now().await;
            }
        }
        self.geometry = Some(colliders.geometry());
    }

    async fn plan_scan(
        &mut self,
        edit: &mut GridEdit,
        changes: &mut Changes,
        journey_tiles: usize,
        problems: &mut Vec<Problem>,
    ) {
        let (area, mut claims) =
            (self.settings_used.scan.area, std::mem::take(&mut changes.claims));
        if self.survey.is_none() {
            for (claimant, (_, claim)) in &self.claims {
                claims.entry(*claimant).or_insert(Some(*claim));
            }
            let fixed =
                if let ScanArea::Fixed(bounds) = area { Some(Claim::Area(bounds)) } else { None };
            claims.insert(Claimant::FixedArea, fixed);
        }
        if claims
            .iter()
            .any(|(claimant, claim)| claim.is_none() && self.claims.contains_key(claimant))
        {
            for claimant in &self.refused {
                claims.entry(*claimant).or_insert(self.claims.get(claimant).map(|entry| entry.1));
            }
        }
        let is_unoffered = self.survey.is_none() || changes.saved.is_some();
        self.saved = changes.saved.take().or(self.saved.take());
        let survey = self.survey.get_or_insert_with(|| self.settings_used.survey(&self.grid));
        if let Some(saved) = self.saved.clone().filter(|_| is_unoffered)
            && let Err(error) = survey.use_saved(saved, &self.settings_used.grid)
        {
            problems.push(Problem {
                entity: None,
                outcome: "the saved grid is stale, so the level is scanned",
                error,
            });
            self.saved = None;
        }
        changes.touched.iter().for_each(|bounds| survey.touch(*bounds));
        let (was_unfinished, mut has_new_journeys) = (survey.unfinished().next().is_some(), false);
        let mut claims = in_order(claims);
        if self.grid.is_repeatable() {
            claims.sort_by_key(|(claimant, claim)| {
                (claim.map(bits_of), self.claims.get(claimant).map(|old| old.0))
            });
        }
        for (count, (claimant, claim)) in (1..).zip(claims) {
            let was_refused = self.refused.remove(&claimant);
            let Some(claim) = claim else {
                if let Some((id, _)) = self.claims.remove(&claimant) {
                    survey.release(id);
                    self.travellers.remove(&id);
                }
                continue;
            };
            self.claims_made += 1;
            let entry = self.claims.entry(claimant).or_insert((ClaimId(self.claims_made), claim));
            entry.1 = claim;
            if matches!(claim, Claim::Journey(..)) {
                self.travellers.insert(entry.0, claimant);
                has_new_journeys = true;
            }
            let counts = match claimant {
                Claimant::FixedArea => true,
                Claimant::Anchors => area == ScanArea::Anchors,
                Claimant::Anchor(_) => area.follows_anchors(),
                _ => area == ScanArea::Auto,
            };
            if counts && let Err(error) = survey.claim(entry.0, claim) {
                self.refused.insert(claimant);
                let outcome = "the ground there is not scanned";
                problems.extend((!was_refused).then_some(Problem {
                    entity: claimant.entity(),
                    outcome,
                    error,
                }));
            }
            if count % BATCH == 0 {
                yield_now().await;
            }
        }
        if let Some(geometry) = &self.geometry {
            // Whoever has just asked waits for this update, so every other one is kept short.
            self.has_put_off_journeys = was_unfinished
                && has_new_journeys
                && !self.has_put_off_journeys
                && journey_tiles < usize::MAX;
            survey.plan_in_part(
                edit,
                geometry.clone(),
                if self.has_put_off_journeys { 0 } else { journey_tiles },
            );
        }
    }
}

fn apply_overlay(edit: &mut GridEdit, changes: Changes, problems: &mut Vec<Problem>) {
    for (entity, zone) in in_order(changes.zones) {
        let id = ZoneId(entity.to_bits());
        if zone.is_none_or(|zone| edit.set_zone(id, zone).is_err()) {
            edit.remove_zone(id);
        }
    }
    for (entity, gate) in in_order(changes.gates) {
        let id = GateId(entity.to_bits());
        if gate.is_none_or(|gate| edit.set_gate(id, gate).is_err()) {
            edit.remove_gate(id);
        }
    }
    for (entity, link) in in_order(changes.links) {
        let (id, outcome) = (LinkId(entity.to_bits()), "the link is not used");
        match link.map(|link| edit.set_link(id, link)) {
            Some(Ok(())) => continue,
            Some(Err(error)) => problems.push(Problem { entity: Some(entity), outcome, error }),
            None => {}
        }
        edit.remove_link(id);
    }
}

async fn carry_out(mut work: GridWork, helpers: usize, progress: &Progress) -> Update {
    async fn take_jobs(work: Arc<GridWork>, progress: Progress) {
        while work.step() {
            progress.0.store(work.progress().to_bits(), Ordering::Relaxed);
            yield_now().await;
        }
    }
    loop {
        let mut shared = Arc::new(work);
        let help = || pool().spawn(take_jobs(shared.clone(), progress.clone()));
        let tasks: Vec<_> =
            std::iter::repeat_with(help).take(helpers.min(shared.jobs_left() / 4)).collect();
        take_jobs(shared.clone(), progress.clone()).await;
        for task in tasks {
            task.await;
        }
        let stage = loop {
            match Arc::try_unwrap(shared) {
                Ok(work) => break work.advance(),
                Err(still_shared) => shared = still_shared,
            }
            yield_now().await;
        };
        match stage {
            Stage::Working(next) => work = *next,
            Stage::Done(update) => return update,
        }
    }
}
