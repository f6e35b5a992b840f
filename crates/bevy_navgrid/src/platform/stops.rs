//! Puts each platform in the grid that it stops in: a closed zone at each stop, and links between.

use bevy::{
    ecs::{entity::EntityIndexMap, system::SystemParam},
    prelude::*,
};
use navgrid::{Bounds, Cost, Footprint, Link, Zone};

use super::{
    components::{NavPlatform, NavPlatformStatus},
    deck::shared_views,
    docks::{DockId, Docks, placed},
    gangway::WALL,
};
use crate::{
    clock::Clock,
    graveyard::{Bury, Helper},
    grid::access::{GridRef, Grids, GridsMut},
    overlay::link::PlatformLink,
    space::{Space, frames::Frames},
    warning::Warnings,
};

/// Radians by which a platform must lie otherwise at a stop for that to be surveyed again.
const TURNED: f32 = 0.05;
/// Metres under its lowest floor within which a platform keeps bodies out. More is a piston or a keel.
const THICKEST: f32 = 1.0;
/// The most gangways of one stop that paths lead over.
const MOST_GANGWAYS: usize = 8;

#[derive(Clone, Default)]
struct Stop {
    /// The platform's pose there. It is taken to lie as it does now, until it has been there.
    pose: Isometry3d,
    zone: Option<(Entity, Zone)>,
    /// The revisions of the deck and the shore that it was surveyed in.
    surveyed: Option<[u64; 2]>,
}

#[derive(Clone, Default)]
struct Service {
    platform: Option<NavPlatform>,
    shore: Space,
    stops: Vec<Stop>,
    links: Vec<(Entity, PlatformLink, Link)>,
    /// The deck's revision that the zones were made for, and the frame in which one was last sent.
    outlined: (Option<u64>, u64),
    /// Whether the links were made for a platform that had stalled.
    is_stalled: bool,
}

#[derive(Resource, Clone, Default)]
pub struct Services {
    platforms: EntityIndexMap<Service>,
    /// What each shore has yet to be told. `None` removes.
    zones: Vec<(Space, Entity, Option<Zone>)>,
    links: Vec<(Space, Entity, Option<Link>)>,
    /// The shores with a platform that is not in their grid yet.
    pub pending: Vec<Space>,
}

#[derive(SystemParam)]
pub struct Surveyor<'w, 's> {
    commands: Commands<'w, 's>,
    services: ResMut<'w, Services>,
    docks: ResMut<'w, Docks>,
    warnings: ResMut<'w, Warnings>,
    frames: Res<'w, Frames>,
    clock: Res<'w, Clock>,
}

fn heading(rotation: Quat) -> Quat {
    Quat::from_vec4(Vec4::new(0.0, rotation.y, 0.0, rotation.w).normalize_or(Vec4::W))
}

impl Surveyor<'_, '_> {
    fn withdraw(&mut self, entity: Entity, service: Service) {
        self.docks.all.retain(|id, _| id.deck != Space::of(entity) || id.stop.is_none());
        for (id, _) in service.stops.into_iter().filter_map(|stop| stop.zone) {
            self.services.zones.push((service.shore, id, None));
            self.commands.bury(id);
        }
        for (id, ..) in service.links {
            self.services.links.push((service.shore, id, None));
            self.commands.bury(id);
        }
    }

    /// The box that the platform's lowest floor and its walls take up.
    fn outline(&mut self, deck: GridRef, shore: GridRef) -> Option<Bounds> {
        let grown = |[view, _]: [navgrid::GridView; 2]| {
            let (cells, margin) = (
                self.docks.decks.get(deck.space, &view).bounds?,
                view.profile().radius + view.cell_size() / 2.0 + WALL,
            );
            Some(Bounds::new(
                cells.min - Vec3::new(margin, 0.0, margin),
                cells.max + Vec3::new(margin, 0.0, margin),
            ))
        };
        let floors = shared_views(deck.grid, shore.grid).filter_map(grown).reduce(Bounds::union)?;
        let solid = deck.state.extent.unwrap_or(floors);
        let [bottom, top] = [
            solid.min.y.max(floors.min.y - THICKEST).min(floors.min.y - 0.05),
            floors.min.y + THICKEST / 2.0,
        ];
        Some(Bounds::new(
            floors.min.max(solid.min).with_y(bottom),
            floors.max.min(solid.max).with_y(top),
        ))
    }

    fn close_shafts(
        &mut self,
        entity: Entity,
        service: &mut Service,
        deck: GridRef,
        shore: GridRef,
    ) {
        let outline = self.outline(deck, shore);
        if outline.is_none() {
            self.warnings.once(Some(entity), "deck", || {
                "the `NavPlatform` has no walkable floor; make it wider than the body, by two cells"
                    .into()
            });
        }
        for stop in &mut service.stops {
            let zone = outline.map(|outline| {
                let center = stop.pose * outline.center();
                let yaw = stop.pose.rotation.to_euler(EulerRot::YXZ).0;
                Zone::new(center, Footprint::Rectangle(outline.size().xz()), Cost::Impassable)
                    .with_height(outline.size().y)
                    .with_yaw(yaw)
            });
            if zone != stop.zone.map(|(_, zone)| zone) {
                let id = stop.zone.map_or_else(|| self.commands.spawn(Helper).id(), |(id, _)| id);
                self.services.zones.push((service.shore, id, zone));
                (stop.zone, service.outlined.1) = (zone.map(|zone| (id, zone)), self.clock.frame);
            }
        }
    }

    /// Says whether any was looked at again.
    fn find_gangways(
        &mut self,
        entity: Entity,
        service: &mut Service,
        deck: GridRef,
        shore: GridRef,
    ) -> bool {
        let (revisions, mut has_news) = ([deck, shore].map(|of| of.grid.revision()), false);
        for (index, stop) in service.stops.iter_mut().enumerate() {
            let around = deck.state.extent.map(|extent| placed(extent, stop.pose).grown(12.0));
            let is_quiet = |[own, other]: [u64; 2]| {
                own == revisions[0]
                    && !shore
                        .state
                        .history
                        .since(other)
                        .any(|changed| around.is_none_or(|around| around.intersects(changed)))
            };
            if stop.surveyed.replace(revisions).is_some_and(is_quiet) {
                continue;
            }
            let gangways = self.docks.survey(deck, shore, stop.pose);
            // Outside the anchors' area no stop has a floor, and that is no mistake.
            if gangways.is_empty()
                && stop.zone.is_some()
                && !shore.settings.scan.area.follows_anchors()
            {
                self.warnings.once(Some(entity), &format!("stop {index}"), || {
                    format!(
                        "nobody can board the `NavPlatform` at stop {index}, {}: it needs \
                         walkable ground within a step and 0.3 m of its deck, with room for the \
                         body between",
                        stop.pose.translation
                    )
                });
            }
            let id = DockId { deck: deck.space, shore: shore.space, stop: Some(index) };
            self.docks.all.entry(id).or_default().gangways = gangways;
            has_news = true;
        }
        has_news
    }

    fn lay_links(&mut self, entity: Entity, service: &mut Service, platform: &NavPlatform) {
        if service.stops.is_empty() || service.stops.iter().any(|stop| stop.surveyed.is_none()) {
            return;
        }
        let dock = |stop| {
            self.docks.all.get(&DockId {
                deck: Space::of(entity),
                shore: service.shore,
                stop: Some(stop),
            })
        };
        let at = |stop| {
            dock(stop).into_iter().flat_map(move |dock| {
                dock.gangways.iter().take(MOST_GANGWAYS).map(move |gangway| (stop, gangway))
            })
        };
        let all: Vec<_> =
            (0..platform.stops.len()).filter(|_| !service.is_stalled).flat_map(at).collect();
        let pairs = all.iter().flat_map(|from| all.iter().map(move |to| (from, to)));
        let wanted: Vec<_> = pairs
            .filter(|(from, to)| from.0 < to.0 && from.1.shares_deck_with(to.1))
            .map(|(from, to)| {
                let [start, end] = [from, to].map(|(_, gangway)| gangway.middle());
                let aboard = start.ends[0].distance(end.ends[0])
                    + 2.0
                        * (start.ends[1].distance(start.sills[1])
                            + end.ends[1].distance(end.sills[1]));
                let cost = platform.cost_of_waiting()
                    + platform
                        .cost_of_riding(platform.stops[from.0].distance(platform.stops[to.0]))
                    + aboard;
                let link = Link::two_way(start.ends[1], end.ends[1])
                    .with_cost(cost.min(1e9))
                    .with_profiles([&from.1.profiles[1]]);
                (PlatformLink { platform: entity, stops: [from.0, to.0] }, link)
            })
            .collect();
        for (id, ..) in service.links.extract_if(.., |(_, ride, link)| {
            !wanted.iter().any(|new| (&new.0, &new.1) == (&*ride, &*link))
        }) {
            self.services.links.push((service.shore, id, None));
            self.commands.bury(id);
        }
        for (ride, link) in wanted {
            if !service.links.iter().any(|old| (&old.1, &old.2) == (&ride, &link)) {
                let id = self.commands.spawn((ride, Helper)).id();
                self.services.links.push((service.shore, id, Some(link.clone())));
                service.links.push((id, ride, link));
            }
        }
    }

    fn serve(
        &mut self,
        entity: Entity,
        service: &mut Service,
        (platform, status): (&NavPlatform, &NavPlatformStatus),
        grids: &Grids,
    ) {
        let (Some(deck), Some(shore)) = (grids.get(Space::of(entity)), grids.get(service.shore))
        else {
            return;
        };
        let lie = heading(self.frames.between(deck.space, shore.space).rotation);
        if service.stops.is_empty() {
            let lies = platform
                .rotations
                .iter()
                .map(|rotation| heading(*rotation))
                .chain(std::iter::repeat(lie));
            service.stops.extend(
                platform
                    .stops
                    .iter()
                    .zip(lies)
                    .map(|(stop, lie)| Stop { pose: Isometry3d::new(*stop, lie), ..default() }),
            );
        }
        if let Some(stop) = status
            .docked
            .and_then(|stop| service.stops.get_mut(stop))
            .filter(|stop| stop.pose.rotation.angle_between(lie) > TURNED)
        {
            (stop.pose.rotation, stop.surveyed, service.outlined.0) = (lie, None, None);
        }
        let is_scanned = deck.state.readiness.is_scanned;
        if is_scanned
            && service.outlined.0.replace(deck.grid.revision()) != Some(deck.grid.revision())
        {
            self.close_shafts(entity, service, deck, shore);
        }
        let can_survey = is_scanned
            && shore.state.readiness.is_scanned
            && shore.state.applied >= service.outlined.1;
        let has_news = can_survey && self.find_gangways(entity, service, deck, shore);
        if (std::mem::replace(&mut service.is_stalled, status.is_stalled) != status.is_stalled)
            | has_news
        {
            self.lay_links(entity, service, platform);
        }
        if !deck.state.readiness.is_empty
            && !shore.state.readiness.is_empty
            && service.stops.iter().any(|stop| stop.surveyed.is_none())
        {
            self.services.pending.push(service.shore);
        }
    }
}

pub fn survey_stops(
    mut surveyor: Surveyor,
    platforms: Query<(Entity, &NavPlatform, &NavPlatformStatus)>,
    grids: Grids,
) {
    let mut known = std::mem::take(&mut surveyor.services.platforms);
    surveyor.services.pending.clear();
    for (entity, platform, status) in &platforms {
        let Some(shore) = surveyor
            .frames
            .get(Space::of(entity))
            .map(|frame| frame.host)
            .filter(|host| grids.get(*host).is_some())
        else {
            continue;
        };
        if let Err(error) = platform.validate() {
            surveyor.warnings.refuse(entity, "the `NavPlatform` is a plain space", &error);
            continue;
        }
        let mut service = known.swap_remove(&entity).unwrap_or_default();
        if service.shore != shore
            || service.platform.as_ref().is_none_or(|old| {
                (&old.stops, &old.rotations) != (&platform.stops, &platform.rotations)
            })
        {
            // The old links serve until the new ones are laid, or those who wait would find no route.
            let links = if service.shore == shore {
                std::mem::take(&mut service.links)
            } else {
                Vec::new()
            };
            surveyor.withdraw(
                entity,
                std::mem::replace(&mut service, Service { shore, links, ..default() }),
            );
        }
        if service.platform.as_ref() != Some(platform) {
            service.platform = Some(platform.clone());
            surveyor.lay_links(entity, &mut service, platform);
        }
        surveyor.serve(entity, &mut service, (platform, status), &grids);
        surveyor.services.platforms.insert(entity, service);
    }
    known.into_iter().for_each(|(entity, service)| surveyor.withdraw(entity, service));
}

/// A level is not ready until its platforms are in it, or the first paths would miss them.
pub fn tell_shores(mut services: ResMut<Services>, mut grids: GridsMut, clock: Res<Clock>) {
    let Services { zones, links, pending, .. } = &mut *services;
    let changed = zones.iter().map(|change| change.0).chain(links.iter().map(|change| change.0));
    for (shore, frame) in changed
        .map(|shore| (shore, clock.frame))
        .chain(pending.iter().map(|shore| (*shore, clock.frame + 1)))
    {
        if let Some(of) = grids.get(shore) {
            (of.state.readiness.platforms_need_frame, of.state.readiness.restless) = (frame, true);
        }
    }
    for (shore, id, zone) in zones.drain(..) {
        grids.get(shore).map(|of| of.state.inbox.changes.zones.insert(id, zone));
    }
    for (shore, id, link) in links.drain(..) {
        grids.get(shore).map(|of| of.state.inbox.changes.links.insert(id, link));
    }
}
