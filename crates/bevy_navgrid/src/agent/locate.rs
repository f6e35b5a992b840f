//! Finds the space that each agent is in, and the one that its goal is in.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    components::NavAgent,
    goal::{Goal, NavTarget},
    group::March,
    motion::NavMotion,
    patrol::NavPatrol,
    target::TargetBodies,
    think::own_order,
    whereabouts::{Aboard, Destination, Leg, Mark},
};
use crate::{
    clock::Delta,
    grid::{
        access::Grids,
        pin::{Pin, Pinned, Place},
    },
    news::{News, Reader},
    placement::Placements,
    space::{Space, components::InSpace, frames::Frames, membership::Spaces},
};

/// Seconds between two looks of an agent that has no ground.
const SEARCH_PERIOD: f32 = 0.25;
/// Metres over or under another space's floor at which such an agent goes over to that.
const FOOTHOLD: f32 = 0.5;
/// Metres in one frame that are a teleport, and no walk.
const TELEPORT: f32 = 2.0;

#[derive(SystemParam)]
pub struct Locator<'w, 's> {
    commands: Commands<'w, 's>,
    pub spaces: Spaces<'w, 's>,
    pub placements: Placements<'w, 's>,
}

impl Locator<'_, '_> {
    /// Where an agent is in its space.
    pub fn local(&self, entity: Entity, motion: &NavMotion) -> Transform {
        motion.aboard().map_or_else(
            || self.placements.frame_within(entity).compute_transform(),
            |aboard| aboard.local,
        )
    }

    /// Puts an agent in another space, with its origin there, and upright.
    pub fn transfer(
        &mut self,
        entity: Entity,
        motion: &mut NavMotion,
        Place { space, point }: Place,
    ) {
        let frames = &self.spaces.frames;
        let old_pose = motion.aboard().map_or(Isometry3d::IDENTITY, |aboard| aboard.pose);
        let turn = frames.pose(space).rotation.inverse() * old_pose.rotation;
        let upright = Quat::from_rotation_arc((turn * Vec3::Y).normalize_or(Vec3::Y), Vec3::Y);
        let rotation = upright * turn * self.local(entity, motion).rotation;
        self.enter(
            entity,
            motion,
            space,
            Transform::from_translation(point).with_rotation(rotation),
        );
    }

    fn enter(&mut self, entity: Entity, motion: &mut NavMotion, space: Space, local: Transform) {
        // One that was loaded from a scene has its walk in this space already.
        if std::mem::replace(&mut motion.space, space) != space && motion.journey.is_some() {
            motion.start_afresh(Vec3::ZERO);
        }
        *motion.routine = None;
        let (pose, realm) = (self.spaces.frames.pose(space), self.spaces.frames.realm(space));
        let whereabouts = motion.whereabouts.get_or_insert_default();
        (whereabouts.aboard, whereabouts.search) =
            (Some(Aboard { local, pose, realm, steady_for: 0.0, placed: None }), None);
        if let Some(space) = space.0 {
            self.commands.entity(entity).try_insert(InSpace(space));
        }
    }

    /// Goes by what the game has said: an `InSpace`, an ancestor or a physics context.
    fn follow_game(
        &mut self,
        entity: Entity,
        motion: &mut NavMotion,
        is_named: bool,
        height: f32,
        grids: &Grids,
    ) {
        let (space, frames) = (self.spaces.around(entity), &self.spaces.frames);
        let global = self.placements.frame_within(entity);
        let is_under = self.placements.line(entity).any(|(at, _)| Space::of(at) == space);
        let local = if is_under {
            frames.place(space, self.placements.line(entity))
        } else {
            Transform::from_isometry(frames.shown(space).inverse()) * global
        };
        let search = (!is_named && frames.realm(space) == space)
            .then(|| Pin::new(global.translation() - Vec3::Y * height, space, frames, grids));
        self.enter(entity, motion, space, local.compute_transform());
        motion.choice = None;
        let whereabouts = motion.whereabouts.get_or_insert_default();
        whereabouts.aboard.take_if(|_| space == Space::WORLD);
        (whereabouts.search, whereabouts.leg, whereabouts.routed) = (search, None, None);
    }
}

pub fn find_spaces(
    mut agents: Query<(Entity, &NavAgent, &Transform, Option<&InSpace>, &mut NavMotion)>,
    mut locator: Locator,
    grids: Grids,
    delta: Delta,
) {
    for (entity, agent, transform, named, motion) in &mut agents {
        let (motion, lift) = (motion.into_inner(), Vec3::Y * agent.origin_height);
        if motion.whereabouts.is_none() || motion.space != Space(named.map(|named| named.0)) {
            locator.follow_game(entity, motion, named.is_some(), agent.origin_height, &grids);
        } else if motion.routine.is_some_and(|routine| {
            routine.translation
                == motion.aboard().map_or(transform, |aboard| &aboard.local).translation
        }) && grids.get(motion.space).is_some()
        {
            continue;
        }
        let feet = locator.local(entity, motion).translation - lift;
        let last = motion
            .routine
            .map(|routine| routine.translation - lift)
            .or(motion.frame.as_ref().map(|frame| frame.feet));
        let has_jumped =
            last.is_some_and(|last| last.distance(feet) > TELEPORT + agent.speed * delta.seconds());
        let is_adrift = motion.frame.is_some() && motion.walker.is_off_grid()
            || grids.get(motion.space).is_none();
        let is_crossing =
            motion.walker.crossing().is_some() || matches!(motion.leg(), Some(Leg::Stride { .. }));
        let whereabouts = motion.whereabouts.get_or_insert_default();
        whereabouts.until_search =
            if is_adrift { whereabouts.until_search - delta.seconds() } else { 0.0 };
        let profile = agent.profile.as_deref();
        let found = if let Some(pin) = &mut whereabouts.search {
            match pin.resolve(&grids, profile) {
                Pinned::Pending => continue,
                Pinned::On(place, _) => Some(place),
                Pinned::Open => None,
            }
        } else if !is_crossing && (has_jumped || is_adrift && whereabouts.until_search <= 0.0) {
            whereabouts.until_search = SEARCH_PERIOD;
            let (point, realm) =
                whereabouts.aboard.as_ref().map_or((feet, Space::WORLD), |aboard| {
                    (
                        locator
                            .spaces
                            .frames
                            .get(motion.space)
                            .map_or(aboard.pose, |frame| frame.shown)
                            * feet,
                        aboard.realm,
                    )
                });
            let (mut pin, is_alive) = (
                Pin::new(point, realm, &locator.spaces.frames, &grids),
                grids.get(motion.space).is_some(),
            );
            match pin.resolve(&grids, profile) {
                Pinned::On(place, way) if has_jumped || way.y.abs() <= FOOTHOLD => Some(place),
                // A space does not take along what is nowhere near it.
                Pinned::On(..) | Pinned::Open if is_alive => Some(pin.or_in(motion.space)),
                _ => None,
            }
        } else {
            None
        };
        whereabouts.search = None;
        let found = found.filter(|place| place.space != motion.space);
        if has_jumped || found.is_some() {
            (whereabouts.leg, whereabouts.routed) = (None, None);
        }
        if let Some(Place { space, point }) = found {
            motion.choice = None;
            locator.transfer(entity, motion, Place { space, point: point + lift });
        }
    }
}

impl Mark {
    fn new(given: Vec3, realm: Space, frames: &Frames, grids: &Grids) -> Self {
        Self { given, pin: Pin::new(given, realm, frames, grids), place: None }
    }

    fn destination(&mut self, own: Space, profile: Option<&str>, grids: &Grids) -> Destination {
        self.place = self.place.or_else(|| match self.pin.is_plain() {
            true => Some(self.pin.or_in(own)),
            false => match self.pin.resolve(grids, profile) {
                Pinned::Pending => None,
                Pinned::On(place, _) => Some(place),
                Pinned::Open => Some(self.pin.or_in(own)),
            },
        });
        self.place.map_or(Destination::Pending, Destination::At)
    }
}

/// A point of the world stays with the ground that it lay on when it was given.
pub fn find_goals(
    mut agents: Query<(
        &NavAgent,
        Option<Ref<NavTarget>>,
        Option<Ref<NavPatrol>>,
        Option<Ref<March>>,
        &mut NavMotion,
    )>,
    bodies: Res<TargetBodies>,
    frames: Res<Frames>,
    grids: Grids,
    mut news: News,
) {
    let unread = news.read(Reader::Goals);
    for (agent, target, patrol, march, motion) in &mut agents {
        let is_new_target = target.as_ref().is_some_and(|target| unread.has(target));
        let orders = [target.is_some(), patrol.is_some(), march.is_some()];
        let has_news = is_new_target
            || patrol.as_ref().is_some_and(|patrol| unread.has(patrol))
            || march.as_ref().is_some_and(|march| unread.has(march));
        if !has_news && motion.routine.is_some_and(|routine| routine.orders == orders) {
            continue;
        }
        let NavMotion { space, choice, whereabouts: Some(whereabouts), .. } = motion.into_inner()
        else {
            continue;
        };
        let realm = whereabouts.aboard.as_ref().map_or(Space::WORLD, |aboard| aboard.realm);
        let points = patrol
            .as_ref()
            .filter(|patrol| patrol.space.is_none())
            .map_or(&[][..], |patrol| &patrol.points);
        if !whereabouts.patrol.iter().map(|mark| &mark.given).eq(points) {
            whereabouts.patrol =
                points.iter().map(|point| Mark::new(*point, realm, &frames, &grids)).collect();
        }
        let order = own_order(
            target.as_deref(),
            patrol.as_deref(),
            march.as_deref(),
            choice.as_deref(),
            &frames.projection,
        );
        whereabouts.aim = order.ok().flatten().map(|order| order.target);
        whereabouts.goal = match whereabouts.aim.map(|target| (target.goal, target.space)) {
            Some((Goal::Entity(entity), _)) => {
                bodies.place_of(entity).map_or(Destination::None, Destination::At)
            }
            Some((Goal::Point(point), _)) if !point.is_finite() => Destination::None,
            Some((Goal::Point(point), _)) if let Some(choice) = choice => {
                Destination::At(Place { space: choice.space, point })
            }
            Some((Goal::Point(point), Some(named))) => {
                Destination::At(Place { space: Space::of(named), point })
            }
            Some((Goal::Point(point), None)) => {
                whereabouts.target.take_if(|mark| is_new_target || mark.given != point);
                let on_patrol = whereabouts
                    .patrol
                    .iter_mut()
                    .find(|mark| target.is_none() && mark.given == point);
                let mark = on_patrol.unwrap_or_else(|| {
                    whereabouts
                        .target
                        .get_or_insert_with(|| Mark::new(point, realm, &frames, &grids))
                });
                mark.destination(*space, agent.profile.as_deref(), &grids)
            }
            _ => Destination::None,
        };
    }
}
